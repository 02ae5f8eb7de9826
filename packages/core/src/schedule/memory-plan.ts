// Decides where each buffer lives, and for how long. A buffer that exists only within the graph takes scratch
// memory that an earlier one has finished with.

import type { GraphBuffer } from "../graph/graph.js";
import type { ScheduleItem } from "./item.js";

/** Scratch memory serves a buffer of at least half its size. */
const MAX_WASTE = 2;

/** An allocation is one of the graph's buffers, by its number, or one of the scratch buffers, which follow them. */
export interface MemoryPlan {
  /** By the number of an operand's buffer. */
  readonly allocations: readonly number[];
  readonly scratchSizesBytes: readonly number[];
  /** For each stage, the allocations that no later one uses. The first also has those that none uses. */
  readonly releases: readonly (readonly number[])[];
}

/** `buffers` starts with the graph's `graphBufferCount`. A checking device must see scratch memory as unwritten, so it `reuses` none. */
export function planMemory(
  stages: readonly (readonly ScheduleItem[])[],
  buffers: readonly GraphBuffer[],
  graphBufferCount: number,
  reuses: boolean,
): MemoryPlan {
  const used = stages.map((items) => {
    const touched: number[] = [];
    for (const { inputs, outputs } of items) {
      for (const { buffer } of inputs) touched.push(buffer);
      for (const { buffer } of outputs) touched.push(buffer);
    }
    return touched;
  });
  const lastStage = buffers.map(() => -1);
  for (const [stage, touched] of used.entries()) for (const buffer of touched) lastStage[buffer] = stage;

  const scratch: { readonly sizeBytes: number; busyUntil: number }[] = [];
  const allocations = buffers.map(({ isNew, isWanted }, buffer) => (isNew && !isWanted ? -1 : buffer));
  for (const [stage, touched] of used.entries()) {
    for (const buffer of touched) {
      if (allocations[buffer] !== -1) continue;
      const sizeBytes = buffers[buffer]?.sizeBytes ?? 0;
      let best: (typeof scratch)[number] | undefined;
      for (const one of reuses ? scratch : []) {
        const fits =
          one.busyUntil < stage && one.sizeBytes >= sizeBytes && one.sizeBytes <= MAX_WASTE * sizeBytes;
        // Among those of one size, the last to be used is the likeliest to be in a cache.
        if (fits && (!best || (one.sizeBytes - best.sizeBytes || best.busyUntil - one.busyUntil) < 0))
          best = one;
      }
      if (!best) scratch.push((best = { sizeBytes, busyUntil: 0 }));
      best.busyUntil = lastStage[buffer] ?? stage;
      allocations[buffer] = graphBufferCount + scratch.indexOf(best);
    }
  }

  const releases = stages.map((): number[] => []);
  for (let buffer = 0; buffer < graphBufferCount; buffer++)
    releases[Math.max(lastStage[buffer] ?? 0, 0)]?.push(buffer);
  for (const [at, { busyUntil }] of scratch.entries()) releases[busyUntil]?.push(graphBufferCount + at);
  return { allocations, scratchSizesBytes: scratch.map(({ sizeBytes }) => sizeBytes), releases };
}
