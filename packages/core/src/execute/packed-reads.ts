import type { Inverse, Plan } from "@samebit/generators";

/** An input that a plan reads only to fill a kept workspace, from which it can be rebuilt. */
export interface PackedRead {
  readonly key: string;
  readonly inverse: Inverse;
  readonly inputSlot: number;
  readonly workspaceSlot: number;
  readonly workspaceBytes: number;
}

/** By input. `operandCount` is the number of slots before the workspaces. */
export function packedReadsOf({ steps, workspaces = [] }: Plan, operandCount: number): PackedRead[] {
  const reads: PackedRead[] = [];
  for (const [at, { keep, inverse, sizeBytes }] of workspaces.entries()) {
    if (!keep || !inverse) continue;
    const [inputSlot, workspaceSlot] = [keep.slot, operandCount + at];
    const readers = steps.filter(({ buffers }) => buffers.some(({ slot }) => slot === inputSlot));
    if (readers.every(({ fills }) => fills === workspaceSlot))
      reads[inputSlot] = { key: keep.key, inverse, inputSlot, workspaceSlot, workspaceBytes: sizeBytes };
  }
  return reads;
}
