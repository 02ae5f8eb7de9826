// Which buffers a run reads only through their panels.

import type { Graph } from "../graph/graph.js";
import type { Storage } from "../memory/storage.js";
import type { ScheduleItem } from "../schedule/item.js";
import type { PreparedItems } from "./executable.js";
import type { PackedRead } from "./packed-reads.js";
import type { Prepared } from "./plans.js";

/** A smaller tensor keeps both copies. */
export const MIN_PACKED_BYTES = 64 * 2 ** 10;

/** One of the uses of a buffer, all of which read the same panels. */
export interface PackedUse {
  readonly item: ScheduleItem;
  readonly prepared: Prepared;
  readonly read: PackedRead;
}

/** Of the buffers with values from before the run. */
export type Uses = readonly { readonly buffer: number; readonly use: PackedUse | undefined }[];

/** A second use leaves it packed only if it reads the same panels. */
export function addUse<K>(uses: Map<K, PackedUse | undefined>, of: K, use: PackedUse | undefined): void {
  uses.set(of, !uses.has(of) || uses.get(of)?.read.key === use?.read.key ? use : undefined);
}

export function usesOf({ buffers }: Graph, items: PreparedItems): Uses {
  const uses = new Map<number, PackedUse | undefined>();
  for (const [item, prepared] of items) {
    if (prepared instanceof Error) continue;
    for (const [slot, { buffer }] of item.inputs.concat(item.outputs).entries()) {
      const read = prepared.packedReads[slot];
      if (buffers[buffer]?.isNew === false) addUse(uses, buffer, read && { item, prepared, read });
    }
  }
  return Array.from(uses, ([buffer, use]) => ({ buffer, use }));
}

/** A replay's argument may be a part of a larger storage, which its panels cannot rebuild. */
export function ifWhole(use: PackedUse | undefined, { sizeBytes }: Storage): PackedUse | undefined {
  return sizeBytes >= MIN_PACKED_BYTES && use?.read.inverse.sizeBytes === sizeBytes ? use : undefined;
}

/** Counts a run in each large, unpacked storage's `runsInPlace`, and gives those whose count it has raised. */
export function countRunsInPlace(
  { buffers }: Graph,
  items: PreparedItems,
  storages: readonly (Storage | undefined)[],
): Storage[] {
  const isPackable = new Map<Storage, boolean>();
  for (const [item, prepared] of items) {
    const packable = prepared instanceof Error ? undefined : prepared.plan.packable;
    for (const [slot, { buffer }] of item.inputs.concat(item.outputs).entries()) {
      const storage = buffers[buffer]?.isNew ? undefined : storages[buffer];
      if (storage && !storage.panels && storage.sizeBytes >= MIN_PACKED_BYTES)
        isPackable.set(storage, slot === packable && isPackable.get(storage) !== false);
    }
  }
  for (const [storage, packable] of isPackable) storage.runsInPlace = packable ? storage.runsInPlace + 1 : 0;
  return [...isPackable.keys()].filter(({ runsInPlace }) => runsInPlace > 0);
}
