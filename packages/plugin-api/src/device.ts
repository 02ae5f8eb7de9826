// An opened device has one queue. Writes, reads, launches and frees take effect in the order of their
// calls, whether or not anyone waits for them. No call blocks the event loop on the device, and every
// promise settles: with a `DeviceError` where the work failed, and never with made-up data.
//
// Core has validated every argument, so a backend reports only what core could not foresee.

import type { Kernel } from "@samebit/kernel/ir";
import type { DeviceBuffer, Launch, Pipeline } from "./launch.js";
import type { RegisteredKernel } from "./registered.js";

export interface CompileOptions {
  /** `fast` only under the `fast-math` grant. Even then nothing may be reassociated. */
  readonly math: "strict" | "fast";
  /**
   * Set where the user keeps each kernel's files: give it the source, binary and options, and build with
   * line information. It gives the path that it wrote.
   */
  readonly keep?: ((extension: string, contents: string | Uint8Array) => string) | undefined;
}

/** Lets core keep a device's pipelines in the disk cache. A later process then builds no IR for them. */
export interface PipelineSaver<P extends Pipeline = Pipeline> {
  /** A digest of all that decides a kernel's code, besides the capabilities. It stands in for `source` in the probe's key. */
  readonly key: string;
  /** As the device's `compile`. It also gives the bytes for `restore`. */
  compile(kernel: Kernel, options: CompileOptions): Promise<{ pipeline: P; bytes: Uint8Array }>;
  /** If it throws, the kernel is compiled again. */
  restore(bytes: Uint8Array): P;
}

export interface Device<B extends DeviceBuffer = DeviceBuffer, P extends Pipeline = Pipeline> {
  /**
   * The size is a positive multiple of 16, and the contents are undefined. Where memory runs out it throws
   * `out-of-memory`; a device that learns this later rejects the work that uses the buffer, and stays usable.
   */
  allocate(sizeBytes: number): B;
  free(buffer: B): void;
  /** The offset and length are multiples of 4. The bytes are copied before it returns. */
  write(buffer: B, offsetBytes: number, bytes: Uint8Array): void;
  /** Fills `into`. The offset and length are multiples of 4. */
  read(buffer: B, offsetBytes: number, into: Uint8Array): Promise<void>;
  /** The kernel fits the adapter's capabilities. */
  compile(kernel: Kernel, options: CompileOptions): Promise<P>;
  /** What `compile` would give the driver, for people to read. It also keys the cache of the probe's result. */
  source(kernel: Kernel, options: CompileOptions): string;
  /**
   * Whatever can change a strict kernel's arithmetic, and shows in neither its `source` nor the capabilities:
   * compiler options, or the driver's own settings. The device is probed again when it changes.
   */
  readonly compilerKey?: string | undefined;
  /** A wrapper that changes what `compile` does must leave it out. */
  readonly saver?: PipelineSaver<P> | undefined;
  /**
   * Each launch sees the writes of all before it; those that do not conflict may overlap. Resolves when
   * all are done, with each one's time in microseconds where `timestamps` was asked for and is possible.
   */
  submit(launches: readonly Launch<B, P>[]): Promise<readonly number[] | undefined>;
  /** The backend's own implementations of operations. */
  readonly registered?: readonly RegisteredKernel<P>[];
  /** Lets queued work finish or fail, then frees everything. Later calls fail with `closed`. */
  close(): Promise<void>;
}
