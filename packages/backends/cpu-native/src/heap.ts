// A device's memory. A large buffer has pages of its own. Smaller ones share chunks, which saves system calls and
// lets them share huge pages. A chunk goes back to the system once it is empty.

import type { DeviceBuffer } from "@samebit/plugin-api";
import { LINE_BYTES } from "./layout.js";
import type { Mapping, Resources } from "./resources.js";
import { HUGE_PAGE_BYTES, roundUp } from "./system/pages.js";

export interface NativeBuffer extends DeviceBuffer {
  readonly address: number;
  readonly chunk: Chunk;
  /** The number of the last queued command that uses it. */
  lastUse: number;
  /** The reads of it that the threads have been let past. No launch may write it until they are done. */
  pendingReads: number;
}

interface Gap {
  address: number;
  sizeBytes: number;
}

export class Chunk {
  readonly mapping: Mapping;
  readonly arena: Arena | undefined;
  freeBytes: number;
  /** In address order. No two touch. */
  readonly #gaps: Gap[];

  constructor(mapping: Mapping, arena?: Arena) {
    this.mapping = mapping;
    this.arena = arena;
    this.freeBytes = mapping.sizeBytes;
    this.#gaps = [{ ...mapping }];
  }

  take(sizeBytes: number): number | undefined {
    if (this.freeBytes < sizeBytes) return undefined;
    const at = this.#gaps.findIndex((gap) => gap.sizeBytes >= sizeBytes);
    const gap = this.#gaps[at];
    if (!gap) return undefined;
    const { address } = gap;
    gap.address += sizeBytes;
    gap.sizeBytes -= sizeBytes;
    if (gap.sizeBytes === 0) this.#gaps.splice(at, 1);
    this.freeBytes -= sizeBytes;
    return address;
  }

  give(address: number, sizeBytes: number): void {
    const at = this.#gaps.findLastIndex((gap) => gap.address < address) + 1;
    const [before, after] = [this.#gaps[at - 1], this.#gaps[at]];
    const joinsAfter = after?.address === address + sizeBytes;
    const joinedBytes = sizeBytes + (joinsAfter ? after.sizeBytes : 0);
    if (joinsAfter) this.#gaps.splice(at, 1);
    if (before && before.address + before.sizeBytes === address) before.sizeBytes += joinedBytes;
    else this.#gaps.splice(at, 0, { address, sizeBytes: joinedBytes });
    this.freeBytes += sizeBytes;
  }
}

/** The chunks for a range of sizes. The ranges are apart so that a small buffer never holds a large chunk. */
export interface Arena {
  readonly maxBufferBytes: number;
  readonly chunkBytes: number;
  /** The chunks that may have room. One that refuses a buffer is left out until something in it is freed. */
  readonly open: Set<Chunk>;
  /** An empty chunk that is kept, so that taking and freeing one buffer in a loop maps nothing. */
  spare: Chunk | undefined;
}

const arena = (maxBufferBytes: number, chunkBytes: number): Arena => ({
  maxBufferBytes,
  chunkBytes,
  open: new Set(),
  spare: undefined,
});

export class Heap {
  readonly #resources: Resources;
  readonly #arenas = [arena(2 ** 14, 2 ** 18), arena(HUGE_PAGE_BYTES, 8 * HUGE_PAGE_BYTES)];

  constructor(resources: Resources) {
    this.#resources = resources;
  }

  allocate(sizeBytes: number): NativeBuffer {
    const takenBytes = roundUp(sizeBytes, LINE_BYTES);
    const arena = this.#arenas.find(({ maxBufferBytes }) => takenBytes <= maxBufferBytes);
    for (;;) {
      const [open] = arena?.open ?? [];
      const chunk = open ?? new Chunk(this.#resources.map(arena?.chunkBytes ?? takenBytes), arena);
      const address = chunk.take(takenBytes);
      if (address === undefined) {
        arena?.open.delete(chunk);
        continue;
      }
      arena?.open.add(chunk);
      if (arena?.spare === chunk) arena.spare = undefined;
      return { sizeBytes, address, chunk, lastUse: 0, pendingReads: 0 };
    }
  }

  free({ address, sizeBytes, chunk }: NativeBuffer): void {
    const { arena, mapping } = chunk;
    chunk.give(address, roundUp(sizeBytes, LINE_BYTES));
    arena?.open.add(chunk);
    if (chunk.freeBytes < mapping.sizeBytes) return;
    if (arena && !arena.spare) {
      arena.spare = chunk;
      return;
    }
    arena?.open.delete(chunk);
    this.#resources.unmap(mapping);
  }
}
