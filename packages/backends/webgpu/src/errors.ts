// WebGPU reports a failure late, and meanwhile runs later work on whatever the buffers held. So each piece of
// work gets an outcome, which the buffers that it writes carry on to the work that uses them next.

import { DeviceError, type DeviceBuffer } from "@samebit/plugin-api";

/** It never rejects. */
export type Outcome = Promise<DeviceError | undefined>;

export interface WebgpuBuffer extends DeviceBuffer {
  /** Never reused. */
  readonly id: number;
  readonly handle: GPUBuffer;
  /** Of its allocation, until that is known to be good. */
  allocation: Outcome | undefined;
  /** Of the last work to write it, until that work's caller has heard. */
  contents: Outcome | undefined;
}

export function messageOf(error: unknown): string {
  return String((error as { message?: unknown } | undefined)?.message ?? error).trim();
}

/** For calls that fail only when the device is gone. */
export function lossDuring(call: string): (cause: unknown) => DeviceError {
  return (cause) => new DeviceError("device-lost", `${call} failed: ${messageOf(cause)}`, { cause });
}

export async function firstFailure(outcomes: Iterable<Outcome | undefined>): Outcome {
  for (const outcome of outcomes) {
    const failure = await outcome;
    if (failure) return failure;
  }
  return undefined;
}

/**
 * Runs synchronous calls inside an error scope, so that their error never reaches the device's owner. A scope
 * costs about as much as a dispatch, so only calls that allocate get a second one, in `captureAllocation`.
 */
export function capture<T>(
  device: GPUDevice,
  call: string,
  run: () => T,
  filter: "validation" | "out-of-memory" = "validation",
): [T | undefined, Outcome] {
  const code = filter === "validation" ? "driver" : filter;
  const failure = (cause: unknown): DeviceError =>
    new DeviceError(code, `${call} failed: ${messageOf(cause)}`);
  let value: T | undefined;
  let thrown: DeviceError | undefined;
  device.pushErrorScope(filter);
  try {
    value = run();
  } catch (cause) {
    thrown = failure(cause);
  }
  return [value, device.popErrorScope().then((error) => (error ? failure(error) : thrown), lossDuring(call))];
}

export function captureAllocation<T>(
  device: GPUDevice,
  call: string,
  run: () => T,
): [T | undefined, Outcome] {
  const [inner, memory] = capture(device, call, () => capture(device, call, run), "out-of-memory");
  // Memory comes first: the calls that follow a failed allocation fail validation too.
  return [inner?.[0], firstFailure([memory, inner?.[1]])];
}
