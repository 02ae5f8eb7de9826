// The interpreter as a device. Its commands run on the calling thread.

import type { Kernel } from "@samebit/kernel/ir";
import { printKernel } from "@samebit/kernel";
import { DeviceError, DeviceQueue } from "@samebit/plugin-api";
import type { BufferRange, Device, DeviceBuffer, DeviceOptions, Launch, Pipeline } from "@samebit/plugin-api";
import { checkedBytes, type CheckedBytes } from "./memory.js";
import { startLaunch } from "./program.js";

interface CheckedBuffer extends DeviceBuffer, CheckedBytes {}

interface InterpretedPipeline extends Pipeline {
  readonly kernel: Kernel;
}

type CheckedLaunch = Launch<CheckedBuffer, InterpretedPipeline>;

/** How long it keeps the event loop waiting. */
const TURN_MS = 20;

function slice({ buffer, offsetBytes, sizeBytes }: BufferRange<CheckedBuffer>): CheckedBytes {
  const end = offsetBytes + sizeBytes;
  return {
    bytes: buffer.bytes.subarray(offsetBytes, end),
    written: buffer.written.subarray(offsetBytes, end),
  };
}

/** A typed array that is too large to make throws a `RangeError`. */
function allocating<T>(what: string, make: () => T): T {
  try {
    return make();
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new DeviceError("out-of-memory", `The interpreter has no memory for ${what}`, { cause });
  }
}

export class InterpreterDevice implements Device<CheckedBuffer, InterpretedPipeline> {
  readonly #timestamps: boolean;
  readonly #queue: DeviceQueue;
  #turnStart = performance.now();

  constructor({ timeoutMs, timestamps = false }: DeviceOptions) {
    this.#timestamps = timestamps;
    this.#queue = new DeviceQueue({ name: "interpreter", timeoutMs });
  }

  allocate(sizeBytes: number): CheckedBuffer {
    this.#queue.assertUsable();
    return { sizeBytes, ...allocating(`a buffer of ${sizeBytes} bytes`, () => checkedBytes(sizeBytes)) };
  }

  /** The collector takes a buffer once queued work has let go of it. */
  free(): void {
    if (this.#queue.closed) this.#queue.assertUsable();
  }

  write(buffer: CheckedBuffer, offsetBytes: number, bytes: Uint8Array): void {
    this.#queue.assertUsable();
    const copy = this.#queue.idle ? bytes : new Uint8Array(bytes);
    this.#queue.post(() => {
      buffer.bytes.set(copy, offsetBytes);
      buffer.written.fill(1, offsetBytes, offsetBytes + copy.length);
    });
  }

  read(buffer: CheckedBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    return this.#queue.add(() => into.set(buffer.bytes.subarray(offsetBytes, offsetBytes + into.length)));
  }

  compile(kernel: Kernel): Promise<InterpretedPipeline> {
    return new Promise((resolve) => {
      this.#queue.assertUsable();
      resolve({ kernel });
    });
  }

  source(kernel: Kernel): string {
    return printKernel(kernel);
  }

  /** A fault ends its submission, and leaves the device usable. */
  submit(launches: readonly CheckedLaunch[]): Promise<readonly number[] | undefined> {
    const queued = [...launches];
    return this.#queue.add(async () => {
      const microseconds: number[] = [];
      for (const [launchIndex, launch] of queued.entries()) {
        const start = performance.now();
        try {
          await this.#run(launch);
        } catch (error) {
          if (!(error instanceof DeviceError)) throw error;
          throw new DeviceError(error.code, error.message, { launchIndex });
        }
        microseconds.push((performance.now() - start) * 1000);
      }
      return this.#timestamps ? microseconds : undefined;
    });
  }

  close(): Promise<void> {
    return this.#queue.close();
  }

  async #run({ pipeline: { kernel }, buffers, scalars, grid }: CheckedLaunch): Promise<void> {
    const advance = allocating(`kernel ${JSON.stringify(kernel.name)}`, () =>
      startLaunch(kernel, { buffers: buffers.map(slice), scalars, grid }),
    );
    for (let done = false; !done;) {
      done = advance();
      if (performance.now() - this.#turnStart < TURN_MS) continue;
      await new Promise((resume) => setTimeout(resume));
      this.#turnStart = performance.now();
      if (this.#queue.failure) throw this.#queue.failure;
    }
  }
}
