// Building a vector. Lane by lane is slow, so lanes of other vectors are shuffled, and a loaded scalar is broadcast
// by its load.

import type { Block, Instruction, Value } from "@samebit/kernel/ir";
import { shuffle, type Code } from "../wasm/index.js";
import { gather, item, lanesPerPart, type Registers } from "./registers.js";

/** What is known within one block, whose values all stay in locals. */
export interface VectorSources {
  /** The instruction that took each scalar from a vector. */
  readonly extractions: ReadonlyMap<Value, Instruction<"lane">>;
  /** The scalars that fill a vector. */
  readonly broadcasts: ReadonlySet<Value>;
}

const isBroadcast = (lanes: readonly Value[]): boolean => lanes.every((lane) => lane === lanes[0]);

export function vectorSources(block: Block): VectorSources {
  const [extractions, broadcasts] = [new Map<Value, Instruction<"lane">>(), new Set<Value>()];
  for (const instruction of block) {
    if (instruction.kind === "lane") extractions.set(instruction.result, instruction);
    if (instruction.kind === "vector" && isBroadcast(instruction.lanes))
      broadcasts.add(item(instruction.lanes, 0));
  }
  return { extractions, broadcasts };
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
