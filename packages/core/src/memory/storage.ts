// The memory behind a tensor and its views. It gets a buffer only when a launch that writes it is issued,
// so a result that fusion keeps in registers never has one.

import type { DeviceBuffer } from "@samebit/plugin-api";
import type { Pool } from "./pool.js";

/** Why a storage's contents are undefined. It passes to everything computed from them. */
export interface Failure {
  readonly error: Error;
  /** The ranges of bytes that have not been overwritten since, in order. */
  readonly spoiled: readonly (readonly [start: number, end: number])[];
}

/** Slices of one tensor each have their own workspaces, which may be wider and padded. */
const MAX_DERIVED = 64;
const MAX_DERIVED_GROWTH = 4;

export class Storage {
  readonly sizeBytes: number;
  buffer: DeviceBuffer | undefined;
  /** The tensors over it that are not disposed. */
  tensorCount = 0;
  /** Those tensors, and uses by work that is not yet issued. */
  references = 0;

  /** Workspaces computed from it alone, such as packed panels. */
  derived: Map<string, Storage> | undefined;

  /** As the work that has finished leaves it. */
  failure: Failure | undefined;
  /** As far as is known of the work that is issued. Nothing is launched on such contents. */
  knownFailure: Failure | undefined;
  /** The number of the last run that writes it. */
  lastWriter = 0;

  constructor(sizeBytes: number) {
    this.sizeBytes = sizeBytes;
  }

  retain(): this {
    this.references++;
    return this;
  }

  release(pool: Pool): void {
    if (--this.references > 0) return;
    this.dropDerived(pool);
    if (this.buffer) pool.release(this.buffer);
    this.buffer = undefined;
  }

  /** Keeps a workspace, and gives up the oldest ones that pass the bounds. */
  derive(key: string, workspace: Storage, pool: Pool): void {
    const derived = (this.derived ??= new Map<string, Storage>());
    let bytes = [...derived.values()].reduce((sum, { sizeBytes }) => sum + sizeBytes, workspace.sizeBytes);
    for (const [oldKey, old] of derived) {
      const fits = derived.size < MAX_DERIVED && bytes <= MAX_DERIVED_GROWTH * this.sizeBytes;
      if (fits && oldKey !== key) continue;
      derived.delete(oldKey);
      bytes -= old.sizeBytes;
      old.release(pool);
    }
    derived.set(key, workspace.retain());
    pool.evictable.add(this);
  }

  dropDerived(pool: Pool): void {
    if (!this.derived) return;
    pool.evictable.delete(this);
    for (const storage of this.derived.values()) storage.release(pool);
    this.derived = undefined;
  }
}
