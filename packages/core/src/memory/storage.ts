// The memory behind a tensor and its views. It gets a buffer only when a launch that writes it is issued,
// so a result that fusion keeps in registers never has one.

import type { Inverse } from "@samebit/generators";
import type { DeviceBuffer } from "@samebit/plugin-api";
import type { Pool } from "./pool.js";

/** Why a storage's contents are undefined. It passes to everything computed from them. */
export interface Failure {
  readonly error: Error;
  /** The ranges of bytes that have not been overwritten since, in order. */
  readonly spoiled: readonly (readonly [start: number, end: number])[];
}

/** A workspace that is a storage's only copy. */
export interface Panels {
  readonly key: string;
  readonly workspace: Storage;
  readonly inverse: Inverse;
}

/** The streak at which a storage gives up its buffer. Storages of one layout share it. */
export interface Threshold {
  runs: number;
}

/** The runs in a row that have read a storage only through the panels with this key. */
export interface Streak {
  readonly key: string;
  readonly threshold: Threshold;
  runs: number;
}

/** Over so many runs, the time to free a buffer and to rebuild it is small. */
const AMORTISED_RUNS = 32;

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
  /** While it has these, it has no buffer. They are never evicted. */
  panels: Panels | undefined;
  streak: Streak | undefined;
  /** The runs in a row that have read it in place where panels would be faster, and done nothing else to it. */
  runsInPlace = 0;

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
    this.#dropPanels(pool);
    this.#dropBuffer(pool);
  }

  /** The kept workspace with this key, unless it failed to be filled. */
  workspace(key: string): Storage | undefined {
    const found = this.panels?.key === key ? this.panels.workspace : this.derived?.get(key);
    return found?.failure ? undefined : found;
  }

  /** Gives up all else, for panels that are known to be filled. */
  keepOnly(panels: Panels, pool: Pool): void {
    panels.workspace.retain();
    this.panels = panels;
    this.#dropBuffer(pool);
  }

  /** Gives up its panels, for the buffer that is known to be rebuilt from them. */
  takeBuffer(from: Storage, pool: Pool): void {
    [this.buffer, from.buffer] = [from.buffer, undefined];
    this.#dropPanels(pool);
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

  #dropBuffer(pool: Pool): void {
    this.dropDerived(pool);
    if (this.buffer) pool.release(this.buffer);
    this.buffer = undefined;
  }

  #dropPanels(pool: Pool): void {
    const { panels, streak } = this;
    if (!panels) return;
    // A program that repeats would end the next streak at the same point, so that one must not reach the threshold.
    if (streak && streak.runs < AMORTISED_RUNS)
      streak.threshold.runs = Math.max(streak.threshold.runs, 2 * streak.runs);
    panels.workspace.release(pool);
    this.panels = this.streak = undefined;
  }
}
