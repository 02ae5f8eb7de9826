// The packed panels of operands that stay unchanged, such as a model's weights.
//
// An operand's panels are kept from the second time that they are asked for, until its buffer is written
// or freed. When the budget is spent nothing is evicted, because a loop over more weights than fit would
// then never find its panels.

import { HeapFullError, type Block, type Heap } from "./heap.js";

/** All panels together take at most this, plus half the size of their sources. */
const BUDGET_BYTES = 40 * 2 ** 20;
const MAX_KEYS_PER_BUFFER = 64;

export interface PanelRequest {
  readonly buffer: Block;
  /** Tells apart the parts of a buffer, and their arrangements. */
  readonly key: string;
  readonly sourceBytes: number;
  readonly packedBytes: number;
}

export interface Panels {
  readonly block: Block;
  /** Where it is false, the caller must fill the block. */
  readonly filled: boolean;
}

interface Entry extends Panels {
  readonly chargeBytes: number;
}

export class PanelCache {
  readonly #heap: Heap;
  /** A key with no entry has been asked for once. */
  readonly #byBuffer = new Map<Block, Map<string, Entry | undefined>>();
  /** Earlier launches of the job being planned may still read these. */
  readonly #stale: Block[] = [];
  #chargedBytes = 0;

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  find({ buffer, key, sourceBytes, packedBytes }: PanelRequest): Panels | undefined {
    let known = this.#byBuffer.get(buffer);
    if (!known) this.#byBuffer.set(buffer, (known = new Map<string, Entry | undefined>()));
    const entry = known.get(key);
    if (entry) return entry;
    if (!known.has(key)) {
      if (known.size < MAX_KEYS_PER_BUFFER) known.set(key, undefined);
      return undefined;
    }
    const chargeBytes = packedBytes - sourceBytes / 2;
    if (this.#chargedBytes + chargeBytes > BUDGET_BYTES) return undefined;
    try {
      const block = this.#heap.allocate(packedBytes);
      known.set(key, { block, filled: true, chargeBytes });
      this.#chargedBytes += chargeBytes;
      return { block, filled: false };
    } catch (error) {
      if (error instanceof HeapFullError) return undefined;
      throw error;
    }
  }

  invalidate(buffer: Block): void {
    const known = this.#byBuffer.get(buffer);
    if (!known) return;
    for (const entry of known.values()) {
      if (entry) this.#stale.push(entry.block);
      this.#chargedBytes -= entry?.chargeBytes ?? 0;
    }
    this.#byBuffer.delete(buffer);
  }

  /** Frees the panels that were invalidated. Not while a job is being planned. */
  collect(): void {
    for (let block; (block = this.#stale.pop());) this.#heap.free(block);
  }

  /** Not while a job is being planned. */
  clear(): void {
    for (const buffer of this.#byBuffer.keys()) this.invalidate(buffer);
    this.collect();
  }
}
