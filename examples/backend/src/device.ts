// No command here gives a promise, so each does its work within the call that adds it. That holds the event
// loop meanwhile; a backend for real hardware must not.

import { printKernel } from "@samebit/kernel";
import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError, DeviceQueue, type Device } from "@samebit/plugin-api";
import { runKernel } from "./evaluate.js";
import { plainMatmul } from "./matmul.js";
import type { PlainBuffer, PlainLaunch, PlainPipeline } from "./memory.js";

export class PlainDevice implements Device<PlainBuffer, PlainPipeline> {
  readonly registered = [plainMatmul];
  readonly #queue = new DeviceQueue({ name: "plain" });

  allocate(sizeBytes: number): PlainBuffer {
    this.#queue.assertUsable();
    try {
      return { sizeBytes, memory: new ArrayBuffer(sizeBytes) };
    } catch (cause) {
      throw new DeviceError("out-of-memory", `There is no memory for ${sizeBytes} bytes`, { cause });
    }
  }

  /** The collector takes the memory. */
  free(): void {
    this.#queue.assertUsable();
  }

  write({ memory }: PlainBuffer, offsetBytes: number, bytes: Uint8Array): void {
    // The queue is always idle, so this runs at once. A command that could wait would need a copy of the bytes.
    this.#queue.post(() => new Uint8Array(memory).set(bytes, offsetBytes));
  }

  read({ memory }: PlainBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    return this.#queue.add(() => into.set(new Uint8Array(memory, offsetBytes, into.length)));
  }

  compile(kernel: Kernel): Promise<PlainPipeline> {
    return this.#queue.add(() => ({ run: (launch) => runKernel(kernel, launch) }));
  }

  source(kernel: Kernel): string {
    return printKernel(kernel);
  }

  submit(launches: readonly PlainLaunch[]): Promise<undefined> {
    return this.#queue.add(() => {
      for (const launch of launches) launch.pipeline.run(launch);
      return undefined;
    });
  }

  close(): Promise<void> {
    return this.#queue.close();
  }
}
