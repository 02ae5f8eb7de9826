// Applies an operation's translation to a whole value: to its parts, its pairs of lanes, or lane by lane.

import { signatureOf, type Instruction, type Value } from "@samebit/kernel/ir";
import { lane, op, shuffle, type Code } from "../wasm/index.js";
import { translations, type Form } from "./operations.js";
import { gather, item, partTypes, shapes, times, type Registers } from "./registers.js";

/** From pairs of lanes to the parts of a vector of 32-bit lanes, picking these words of each two pairs. */
function joinPairs(pairs: readonly Code[], words: readonly number[]): Code[] {
  return times(Math.ceil(pairs.length / 2), (part) => {
    const low = item(pairs, 2 * part);
    return shuffle(low, pairs[2 * part + 1] ?? low, words);
  });
}

export function compileOperation(
  instruction: Instruction<"operation">,
  registers: Registers,
  fusedMultiplyAdd: boolean,
): Code {
  const { operation, operands, result } = instruction;
  const translation = translations[operation];
  if (!translation) throw new TypeError(`The CPU compiler does not offer ${operation}`);
  const setting = { ...signatureOf(instruction), fusedMultiplyAdd };
  const apply = (form: Form, read: (operand: Value, place: number) => Code): Code => {
    const [a = [], b = [], c = []] = operands.map(read);
    return form(setting, a, b, c);
  };
  const byParts = (form: Form, second?: Code): Code[] =>
    partTypes(result.type).map((_, part) =>
      apply(form, (operand, place) => (place === 1 && second ? second : registers.part(operand, part))),
    );

  const { scalar, vector, byScalar } = translation;
  const { lanes } = result.type;
  if (lanes === 1 && scalar) return registers.assign(result, byParts(scalar));
  const count = operands[1] && registers.splats.get(operands[1].id);
  if (byScalar && count) return registers.assign(result, byParts(byScalar, count));
  if (lanes === 1 && vector) {
    const shape = shapes[setting.result];
    const spread = (operand: Value): Code =>
      registers.wideForms.get(operand.id)?.[0]?.get ?? op(`${shape}.splat`, registers.part(operand));
    return registers.assignWide(result, [apply(vector, spread)], (wide) => [
      lane(`${shape}.extract_lane`, 0, wide),
    ]);
  }
  if (!vector) {
    const scalars = times(lanes, (at) => apply(scalar, (operand) => registers.lane(operand, at)));
    return registers.assign(result, gather(result.type, scalars));
  }
  if (setting.operand !== "f64" && setting.result !== "f64") return registers.assign(result, byParts(vector));

  const pairs = times(lanes / 2, (pair) => apply(vector, (operand) => registers.pair(operand, pair)));
  if (setting.result === "f64") return registers.assign(result, pairs);
  if (setting.result !== "bool")
    return registers.assign(result, lanes === 2 ? pairs : joinPairs(pairs, [0, 2]));
  return registers.assignWide(result, pairs, (masks) => joinPairs(masks, [0, 2, 4, 6]));
}
