// A launch, and the buffers and pipeline that it names.

import type { Size3 } from "@samebit/kernel/ir";

/** A backend adds its own fields. */
export interface DeviceBuffer {
  readonly sizeBytes: number;
}

/** A compiled kernel. A backend adds its own fields. */
export interface Pipeline {
  /** The compiler's own figures, such as registers and spills. */
  readonly statistics?: Readonly<Record<string, number>> | undefined;
  /** Frees it once the launches already submitted are done. */
  release?(): void;
}

/**
 * The offset is a multiple of `bindingAlignmentBytes`. The size is not zero, and is a multiple of that
 * or of 16, whichever is less.
 */
export interface BufferRange<B extends DeviceBuffer = DeviceBuffer> {
  readonly buffer: B;
  readonly offsetBytes: number;
  readonly sizeBytes: number;
}

export interface Launch<B extends DeviceBuffer = DeviceBuffer, P extends Pipeline = Pipeline> {
  readonly pipeline: P;
  /** One for each of the kernel's buffers. A buffer that it may write appears only once. */
  readonly buffers: readonly BufferRange<B>[];
  /** One word for each of the kernel's scalars. The caller never changes it afterwards. */
  readonly scalars: Uint32Array;
  /** Workgroups along each axis; none is zero. */
  readonly grid: Size3;
}
