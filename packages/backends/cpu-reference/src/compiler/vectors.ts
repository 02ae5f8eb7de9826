// Building a vector. Lane by lane is slow, so lanes of other vectors are shuffled, and a loaded scalar is broadcast
// by its load. Likewise, a test of all the lanes of a mask is one instruction.

import type { Block, Instruction, Value } from "@samebit/kernel/ir";
import { op, shuffle, type Code } from "../wasm/index.js";
import { gather, item, lanesPerPart, type Registers } from "./registers.js";

/** What is known within one block, whose values all stay in locals. */
export interface VectorSources {
  /** The instruction that took each scalar from a vector. */
  readonly extractions: ReadonlyMap<Value, Instruction<"lane">>;
  /** The scalars that fill a vector. */
  readonly broadcasts: ReadonlySet<Value>;
  /** The `and` or `or` of every lane of a mask. */
  readonly tests: ReadonlyMap<Value, LaneTest>;
}

interface LaneTest {
  readonly mask: Value;
  /** A lane alone has none. */
  readonly operation?: "and" | "or";
  /** One bit for each lane that it covers. */
  readonly laneBits: number;
}

function laneTests(block: Block): Map<Value, LaneTest> {
  const tests = new Map<Value, LaneTest>();
  for (const instruction of block) {
    if (instruction.kind === "lane" && instruction.result.type.scalar === "bool")
      tests.set(instruction.result, { mask: instruction.vector, laneBits: 1 << instruction.lane });
    if (instruction.kind !== "operation") continue;
    const { operation, operands, result } = instruction;
    const [a, b] = operands.map((operand) => tests.get(operand));
    if (!a || a.mask !== b?.mask || (operation !== "and" && operation !== "or")) continue;
    if ([a, b].every((side) => (side.operation ?? operation) === operation))
      tests.set(result, { mask: a.mask, operation, laneBits: a.laneBits | b.laneBits });
  }
  // The upper half of a mask of two lanes is undefined.
  const isWhole = ({ mask, laneBits }: LaneTest): boolean =>
    mask.type.lanes >= 4 && laneBits === 2 ** mask.type.lanes - 1;
  return new Map([...tests].filter(([, test]) => isWhole(test)));
}

/** The mask must still be in its locals. */
export function compileLaneTest({ mask, operation = "or" }: LaneTest, registers: Registers): Code {
  const joined = registers.parts(mask).reduce((a, b) => op(`v128.${operation}`, a, b));
  return operation === "or"
    ? op("v128.any_true", joined)
    : op("i32.eqz", op("v128.any_true", op("v128.not", joined)));
}

const isBroadcast = (lanes: readonly Value[]): boolean => lanes.every((lane) => lane === lanes[0]);

export function vectorSources(block: Block): VectorSources {
  const [extractions, broadcasts] = [new Map<Value, Instruction<"lane">>(), new Set<Value>()];
  for (const instruction of block) {
    if (instruction.kind === "lane") extractions.set(instruction.result, instruction);
    if (instruction.kind === "vector" && isBroadcast(instruction.lanes))
      broadcasts.add(item(instruction.lanes, 0));
  }
  return { extractions, broadcasts, tests: laneTests(block) };
}

/** One part of a vector, where its lanes come from at most two parts of others. */
function shuffled(
  lanes: readonly Value[],
  { extractions }: VectorSources,
  registers: Registers,
): Code | undefined {
  const width = lanesPerPart(item(lanes, 0).type.scalar);
  const parts: Code[] = [];
  const picks: number[] = [];
  for (let at = 0; at < width; at++) {
    const source = extractions.get(item(lanes, at % lanes.length));
    if (!source) return undefined;
    const part = registers.part(source.vector, Math.floor(source.lane / width));
    if (!parts.includes(part)) parts.push(part);
    picks.push(parts.indexOf(part) * width + (source.lane % width));
  }
  return parts.length > 2 ? undefined : shuffle(item(parts, 0), item(parts, parts.length - 1), picks);
}

/** The vectors that the lanes were taken from must still be in their locals. */
export function compileVector(
  { result, lanes }: Instruction<"vector">,
  sources: VectorSources,
  registers: Registers,
): Code {
  const width = lanesPerPart(result.type.scalar);
  const spread = isBroadcast(lanes) ? registers.wideForms.get(item(lanes, 0).id)?.[0]?.get : undefined;
  const scalars = lanes.map((lane) => registers.part(lane));
  const parts = gather(result.type, scalars).map(
    (byLanes, part) =>
      spread ?? shuffled(lanes.slice(part * width, (part + 1) * width), sources, registers) ?? byLanes,
  );
  return registers.assign(result, parts);
}
