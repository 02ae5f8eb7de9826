import { arange, failIf, gather, rotary } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Call } from "../call.js";
import type { Operator } from "../operator.js";
import {
  floatsAt,
  indicesOf,
  lengthOf,
  mergeHeads,
  splitHeads,
  type Floats,
  type Indices,
} from "./inputs.js";
import { refuseAllBut } from "./refusals.js";

export interface Turns {
  readonly cos: Floats;
  readonly sin: Floats;
}

/** The positions that the tables have. They are the input at `at`, and the next. */
export const positionCount = (call: Call, at: number): number =>
  Math.min(lengthOf(call.value(at), 0), lengthOf(call.value(at + 1), 0));

/** The positions must have been checked. */
export function rowsAt(call: Call, at: number, positions: Indices): Turns {
  const rows = (table: Floats): Floats => gather(table, positions, { outOfRange: "clamp" });
  return { cos: rows(floatsAt(call, at)), sin: rows(floatsAt(call, at + 1)) };
}

export function turnsAt(call: Call, at: number, positions: Indices): Turns {
  const count = positionCount(call, at);
  const problem = (): Error =>
    invalidInput(`a position is outside the model's range, from 0 to ${count - 1}`);
  return rowsAt(call, at, failIf(positions, positions.lt(0).or(positions.ge(count)), problem));
}

/** `width` is that of the part of each head that turns. */
function turn(call: Call, heads: () => number, turns: Turns, width?: number): Floats {
  const x = floatsAt(call, 0);
  const options = { ...turns, width, interleaved: call.attributes.flag("interleaved") };
  if (x.shape.length === 4) return rotary(x, options);
  return mergeHeads(rotary(splitHeads(x, heads()), options));
}

export const rotaryEmbedding: Operator = {
  run(call) {
    const { attributes } = call;
    const turns = call.has(3)
      ? turnsAt(call, 1, indicesOf(call, 3))
      : { cos: floatsAt(call, 1), sin: floatsAt(call, 2) };
    const heads = (): number => attributes.int("num_heads");
    const whole = lengthOf(call.value(0), -1) / (call.shape(0).length === 4 ? 1 : heads());
    return turn(call, heads, turns, attributes.int("rotary_embedding_dim", 0) || whole);
  },
};

export const microsoftRotaryEmbedding: Operator = {
  run(call) {
    const { attributes, runtime } = call;
    const given = indicesOf(call, 1);
    const isListed = given.shape.length === 2;
    if (!isListed && given.size !== 1)
      throw invalidInput("the positions must be [batch, tokens], or only the first");
    const turns = turnsAt(
      call,
      2,
      isListed ? given : arange(runtime, lengthOf(call.value(0), -2)).add(given),
    );
    const heads = (): number =>
      attributes.int("num_heads", 0) || lengthOf(call.value(0), -1) / (2 * lengthOf(turns.cos, -1));
    return turn(call, heads, turns, attributes.int("rotary_embedding_dim", 0) || undefined);
  },
  refuse: refuseAllBut({
    inputs: 4,
    attributes: ["interleaved", "num_heads", "rotary_embedding_dim"],
    defaults: { scale: 1, is_packed_batching: 0 },
  }),
};
