// The contract's one queue, on a `GPUDevice`. Every call reaches WebGPU's queue before it returns, which gives
// the order; only the errors come later.

import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError, DeviceQueue } from "@samebit/plugin-api";
import type { CompileOptions, Device, DeviceOptions } from "@samebit/plugin-api";
import { Compiler, type WebgpuPipeline } from "./compile.js";
import { Encoder, TIMING_BYTES, type WebgpuLaunch } from "./commands.js";
import {
  capture,
  captureAllocation,
  firstFailure,
  lossDuring,
  type Outcome,
  type WebgpuBuffer,
} from "./errors.js";
import { Reader } from "./staging.js";
import { USAGE } from "./usage.js";

export class WebgpuDevice implements Device<WebgpuBuffer, WebgpuPipeline> {
  readonly #device: GPUDevice;
  readonly #ownership: "owned" | "borrowed";
  readonly #timestamps: boolean;
  readonly #compiler: Compiler;
  readonly #encoder: Encoder;
  readonly #reader: Reader;
  readonly #queue: DeviceQueue;
  readonly #buffers = new Set<WebgpuBuffer>();
  #nextId = 0;

  constructor(device: GPUDevice, ownership: "owned" | "borrowed", options: DeviceOptions) {
    this.#device = device;
    this.#ownership = ownership;
    this.#timestamps = (options.timestamps ?? false) && device.features.has("timestamp-query");
    this.#compiler = new Compiler(device);
    this.#encoder = new Encoder(device);
    this.#reader = new Reader(device);
    this.#queue = new DeviceQueue({ name: "WebGPU", timeoutMs: options.timeoutMs });
    reportLoss(device, this.#queue);
  }

  allocate(sizeBytes: number): WebgpuBuffer {
    this.#queue.assertUsable();
    const usage = USAGE.storage | USAGE.copyFrom | USAGE.copyTo;
    const [handle, outcome] = captureAllocation(this.#device, "createBuffer", () =>
      this.#device.createBuffer({ size: sizeBytes, usage }),
    );
    if (!handle) throw new DeviceError("out-of-memory", `createBuffer refused ${sizeBytes} bytes`);
    // The size is all that can be wrong with the call.
    const allocation = outcome.then((failure) => {
      if (!failure) buffer.allocation = undefined;
      return failure?.code === "driver" ? new DeviceError("out-of-memory", failure.message) : failure;
    });
    const buffer: WebgpuBuffer = { sizeBytes, id: this.#nextId++, handle, allocation, contents: undefined };
    this.#buffers.add(buffer);
    return buffer;
  }

  free(buffer: WebgpuBuffer): void {
    if (this.#buffers.delete(buffer)) buffer.handle.destroy();
  }

  write(buffer: WebgpuBuffer, offsetBytes: number, bytes: Uint8Array): void {
    this.#queue.assertUsable();
    // Dawn's binding crashes on a view of shared memory.
    const plain = bytes.buffer instanceof ArrayBuffer ? bytes : new Uint8Array(bytes);
    const [, written] = capture(this.#device, "writeBuffer", () =>
      this.#device.queue.writeBuffer(buffer.handle, offsetBytes, plain),
    );
    const { allocation, contents } = buffer;
    const outcome = written.then(async (failure) => {
      // Nobody waits for a write. A buffer that was never allocated fails whatever uses it; for any other
      // cause, only giving up the device keeps the old bytes from passing for the new.
      if (failure && !(await allocation)) this.#queue.fail(new DeviceError("device-lost", failure.message));
      return (await contents) ?? this.#queue.failure;
    });
    carry([buffer], outcome);
  }

  async read(buffer: WebgpuBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    this.#queue.assertUsable();
    const earlier = [buffer.allocation, buffer.contents];
    await this.#queue.watch(this.#reader.read(buffer.handle, offsetBytes, into, earlier));
  }

  source(kernel: Kernel): string {
    return this.#compiler.source(kernel);
  }

  async compile(kernel: Kernel, options: CompileOptions): Promise<WebgpuPipeline> {
    this.#queue.assertUsable();
    return this.#queue.track(this.#compiler.compile(kernel, options)).finally(() => {
      // On a lost device, WebGPU's builds succeed with pipelines that do nothing.
      if (this.#queue.failure?.code === "device-lost") throw this.#queue.failure;
    });
  }

  async submit(launches: readonly WebgpuLaunch[]): Promise<readonly number[] | undefined> {
    this.#queue.assertUsable();
    const earlier = new Set<Outcome | undefined>();
    const written = new Set<WebgpuBuffer>();
    for (const { pipeline, buffers } of launches) {
      buffers.forEach(({ buffer }, at) => {
        earlier.add(buffer.allocation).add(buffer.contents);
        if (pipeline.layout.writes[at]) written.add(buffer);
      });
    }
    const device = this.#device;
    const scoped = this.#timestamps || this.#encoder.allocates ? captureAllocation : capture;
    const [timings, submitted] = scoped(device, "submit", () => {
      const size = this.#timestamps ? launches.length * TIMING_BYTES : 0;
      const usage = USAGE.queryResolve | USAGE.copyFrom;
      const buffer = size > 0 ? device.createBuffer({ size, usage }) : undefined;
      this.#encoder.submit(launches, buffer);
      return buffer;
    });
    const outcome = firstFailure([...earlier, submitted]);
    carry(written, outcome);
    return this.#queue.watch(timings ? this.#durations(timings, outcome) : this.#completion(outcome));
  }

  close(): Promise<void> {
    return this.#queue.close(() => {
      for (const buffer of this.#buffers) this.free(buffer);
      this.#encoder.reset();
      this.#reader.clear();
      // Dawn blocks in `destroy` until the queue is idle, which on a hung device is never.
      if (this.#ownership === "owned" && this.#queue.failure?.code !== "timeout") this.#device.destroy();
    });
  }

  async #completion(outcome: Outcome): Promise<undefined> {
    const done = this.#device.queue.onSubmittedWorkDone().catch(lossDuring("onSubmittedWorkDone"));
    const failure = await firstFailure([outcome, done]);
    if (!failure) return undefined;
    this.#encoder.reset();
    throw failure;
  }

  async #durations(timings: GPUBuffer, outcome: Outcome): Promise<number[]> {
    const stamps = new BigInt64Array(timings.size / 8);
    const read = this.#reader.read(timings, 0, new Uint8Array(stamps.buffer), [outcome]);
    timings.destroy();
    await Promise.all([read, this.#completion(outcome)]);
    // A device may reset its clock, and so end a pass before it began.
    return Array.from({ length: stamps.length / 2 }, (_, at) =>
      Math.max(0, Number((stamps[2 * at + 1] ?? 0n) - (stamps[2 * at] ?? 0n)) / 1000),
    );
  }
}

/** It holds the queue alone, so that a borrowed device does not keep a closed backend's memory. */
function reportLoss(device: GPUDevice, queue: DeviceQueue): void {
  void device.lost.then(({ reason, message }) =>
    queue.fail(new DeviceError("device-lost", `The WebGPU device was lost (${reason}): ${message}`)),
  );
}

/** Makes the work that next uses these buffers share the outcome, for as long as it is unknown. */
function carry(buffers: Iterable<WebgpuBuffer>, outcome: Outcome): void {
  for (const buffer of buffers) buffer.contents = outcome;
  void outcome.then(() => {
    for (const buffer of buffers) if (buffer.contents === outcome) buffer.contents = undefined;
  });
}
