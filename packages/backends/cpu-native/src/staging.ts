// Uploads. One goes straight into its buffer, unless queued work uses that. Then it is staged, and a thread copies it in turn.

import type { DeviceQueue } from "@samebit/plugin-api";
import type { NativePipeline } from "./compile.js";
import type { Heap, NativeBuffer } from "./heap.js";
import { memcpy } from "./system/library.js";
import type { Timeline } from "./timeline.js";

const MIB = 2 ** 20;
const MAX_STAGED_BYTES = 32 * MIB;

/** A write's wait is limited, since the work ahead may be endless and only the event loop can time it out. */
const WAIT_MS_PER_MIB = 25;
const MAX_WAIT_MS = 250;

const COPY_NANOSECONDS_PER_BYTE = 0.1;

export interface StagingParts {
  readonly heap: Heap;
  readonly queue: DeviceQueue;
  readonly timeline: Timeline;
  /** The address of the runtime's kernel for copying. */
  readonly copyAddress: number;
  /** Frees a buffer once the queued work is done. */
  readonly free: (buffer: NativeBuffer) => void;
}

export class Staging {
  readonly #parts: StagingParts;
  readonly #copy: NativePipeline;
  #stagedBytes = 0;

  constructor(parts: StagingParts) {
    this.#parts = parts;
    this.#copy = {
      address: parts.copyAddress,
      scratchBytes: 0,
      writable: [true, false],
      cost: ([low = 0, high = 0]) => (low + high * 2 ** 32) * COPY_NANOSECONDS_PER_BYTE,
    };
  }

  write(buffer: NativeBuffer, offsetBytes: number, bytes: Uint8Array): void {
    const { heap, queue, timeline, free } = this.#parts;
    const sizeBytes = bytes.length;
    if (sizeBytes === 0) return;
    if (timeline.isInUse(buffer)) this.#catchUp(buffer, sizeBytes);
    if (!timeline.isInUse(buffer)) {
      memcpy(buffer.address + offsetBytes, bytes, sizeBytes);
      return;
    }
    const staged = heap.allocate(sizeBytes);
    memcpy(staged.address, bytes, sizeBytes);
    this.#stagedBytes += sizeBytes;
    const buffers = [
      { buffer, offsetBytes, sizeBytes },
      { buffer: staged, offsetBytes: 0, sizeBytes },
    ];
    const scalars = Uint32Array.of(sizeBytes, sizeBytes / 2 ** 32);
    queue.post(timeline.submit([{ pipeline: this.#copy, buffers, scalars, grid: [1, 1, 1] }], false));
    queue.after(() => (this.#stagedBytes -= sizeBytes));
    free(staged);
  }

  /** A program that never awaits gives the queue no turn of the event loop, so its writes advance it. */
  #catchUp(buffer: NativeBuffer, comingBytes: number): void {
    const { queue, timeline } = this.#parts;
    timeline.poll();
    if (this.#stagedBytes > MAX_STAGED_BYTES) {
      const deadlineMs = performance.now() + Math.min(MAX_WAIT_MS, (comingBytes / MIB) * WAIT_MS_PER_MIB);
      do timeline.pause();
      while (
        this.#stagedBytes > MAX_STAGED_BYTES &&
        timeline.isInUse(buffer) &&
        performance.now() < deadlineMs
      );
    }
    queue.assertUsable();
  }
}
