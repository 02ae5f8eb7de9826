// What the compiler gives the device.

/**
 * Position-independent machine code, with its constants. It is placed at a multiple of 64 bytes, and entered
 * at its first byte. One call runs a row of workgroups: from `x` to before `endX`, at `y` and `z`. The row is not empty.
 *
 * - `parameters` holds each buffer's 64-bit address, and then the launch's scalars.
 * - `scratch` is the thread's own memory, at a multiple of 64 bytes. Its first word belongs to the caller: once
 *   that is not zero, the code returns soon, with its work unfinished.
 */
export interface CompiledKernel {
  readonly code: Uint8Array;
  readonly scratchBytes: number;
  readonly statistics: Readonly<Record<string, number>>;
  /** The code as assembly, for people to read. */
  listing(): string;
}
