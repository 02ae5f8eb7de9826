// Enqueues one kernel with as few driver calls as possible: a buffer argument is set only when it changes,
// and all scalars and offsets travel as one argument.

import type { Kernel, Size3 } from "@samebit/kernel/ir";
import type { DeviceBuffer, DeviceError, Launch } from "@samebit/plugin-api";
import { BINDING_ALIGNMENT_BYTES, launchWords } from "./dialect.js";
import type { Driver, Handle, Pointer } from "./driver.js";
import { statusError } from "./errors.js";

export interface OpenclBuffer extends DeviceBuffer {
  readonly handle: Handle;
  /** Set while a launch that should have written it has failed, and its submitter has yet to hear. */
  failure: DeviceError | undefined;
}

// The driver copies these before each call returns. Giving each an `ArrayBuffer` keeps it off V8's heap.
const handleArgument = new BigUint64Array(new ArrayBuffer(8));
const globalSizeWords = new Uint32Array(new ArrayBuffer(24));

export class Launcher {
  /** Whether the kernel may write each of its buffers. */
  readonly writes: readonly boolean[];

  readonly #cl: Driver;
  readonly #kernel: Handle;
  readonly #workgroupSize: Size3;
  readonly #localSize: BigUint64Array;
  readonly #words: Uint32Array;
  /** Compared as objects, since the driver reuses a freed buffer's handle. */
  readonly #bound: (OpenclBuffer | undefined)[] = [];

  constructor(cl: Driver, handle: Handle, kernel: Kernel) {
    this.writes = kernel.buffers.map(({ writable }) => writable);
    this.#cl = cl;
    this.#kernel = handle;
    this.#workgroupSize = kernel.workgroupSize;
    this.#localSize = BigUint64Array.from(kernel.workgroupSize, BigInt);
    this.#words = new Uint32Array(launchWords(kernel));
  }

  /** Gives the error where the launch was not queued. */
  enqueue(
    queue: Handle,
    launch: Launch<OpenclBuffer>,
    index: number,
    event: Pointer,
  ): DeviceError | undefined {
    const { buffers, scalars, grid } = launch;
    const [cl, kernel, words] = [this.#cl, this.#kernel, this.#words];
    words.set(scalars);
    for (const [at, { buffer, offsetBytes }] of buffers.entries()) {
      if (buffer.failure) return buffer.failure;
      words[scalars.length + at] = offsetBytes / BINDING_ALIGNMENT_BYTES;
      if (this.#bound[at] === buffer) continue;
      handleArgument[0] = buffer.handle;
      const status = cl.clSetKernelArg(kernel, at, 8, handleArgument);
      this.#bound[at] = status === 0 ? buffer : undefined;
      if (status !== 0) return statusError("clSetKernelArg", status, index);
    }
    const set = cl.clSetKernelArg(kernel, buffers.length, words.byteLength, words);
    if (set !== 0) return statusError("clSetKernelArg", set, index);

    // The limits keep each size within the low word of its `size_t`.
    globalSizeWords[0] = grid[0] * this.#workgroupSize[0];
    globalSizeWords[2] = grid[1] * this.#workgroupSize[1];
    globalSizeWords[4] = grid[2] * this.#workgroupSize[2];
    const local = this.#localSize;
    const queued = cl.clEnqueueNDRangeKernel(queue, kernel, 3, null, globalSizeWords, local, 0, null, event);
    return queued === 0 ? undefined : statusError("clEnqueueNDRangeKernel", queued, index);
  }
}
