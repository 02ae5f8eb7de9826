// The contract's calls.

import { deserialize, serialize } from "node:v8";
import type { Kernel } from "@samebit/kernel/ir";
import { DeviceQueue } from "@samebit/plugin-api";
import type {
  CompileOptions,
  Device,
  DeviceOptions,
  PipelineSaver,
  PluginContext,
} from "@samebit/plugin-api";
import { compiler } from "./compiler-identity.js";
import { imageOf, load, translate } from "./compile.js";
import type { Image, Loader, NativePipeline, Target } from "./compile.js";
import { release, releaseWith } from "./forgotten.js";
import { Heap, type NativeBuffer } from "./heap.js";
import { Resources } from "./resources.js";
import type { Runtime } from "./runtime.js";
import { Staging } from "./staging.js";
import { Timeline, type NativeLaunch } from "./timeline.js";

export interface Machine {
  readonly target: Target;
  readonly runtime: Runtime;
  readonly threads: number;
  readonly log: PluginContext["log"];
}

export class NativeDevice implements Device<NativeBuffer, NativePipeline> {
  readonly saver = compiler === undefined ? undefined : this.#saver(compiler);
  readonly #target: Target;
  readonly #timestamps: boolean;
  readonly #queue: DeviceQueue;
  readonly #resources: Resources;
  readonly #heap: Heap;
  readonly #timeline: Timeline;
  readonly #staging: Staging;

  readonly #loader: Loader = {
    load: (code) => this.#resources.mapCode(code),
    unload: (code) => this.#whenUnused(() => this.#resources.unmap(code)),
  };

  constructor(
    { target, runtime, threads, log }: Machine,
    { timeoutMs, timestamps = false, debug }: DeviceOptions,
  ) {
    const queue = new DeviceQueue({ name: "native", timeoutMs, onFailure: () => timeline.stop() });
    const resources = new Resources(runtime);
    const heap = new Heap(resources);
    const timeline = new Timeline({
      runtime,
      resources,
      heap,
      queue,
      threads: debug ? Math.min(1, threads) : threads,
      warn: (message) => log("warn", message),
    });
    // The runtime holds the timeline while it has work, though the program may have dropped the device.
    releaseWith(timeline, resources);
    this.#target = target;
    this.#timestamps = timestamps;
    this.#queue = queue;
    this.#resources = resources;
    this.#heap = heap;
    this.#timeline = timeline;
    this.#staging = new Staging({
      heap,
      queue,
      timeline,
      copyAddress: runtime.addressOf("copy"),
      free: (buffer) => this.free(buffer),
    });
  }

  allocate(sizeBytes: number): NativeBuffer {
    this.#catchUp();
    return this.#heap.allocate(sizeBytes);
  }

  free(buffer: NativeBuffer): void {
    if (this.#queue.closed) return;
    if (this.#timeline.isInUse(buffer)) this.#whenUnused(() => this.#heap.free(buffer));
    else this.#heap.free(buffer);
  }

  write(buffer: NativeBuffer, offsetBytes: number, bytes: Uint8Array): void {
    this.#queue.assertUsable();
    this.#staging.write(buffer, offsetBytes, bytes);
  }

  async read(buffer: NativeBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    this.#catchUp();
    await this.#queue.add(this.#timeline.read(buffer, offsetBytes, into));
  }

  compile(kernel: Kernel, options: CompileOptions): Promise<NativePipeline> {
    return new Promise((resolve) => {
      this.#queue.assertUsable();
      resolve(this.#load(imageOf(kernel, options, this.#target)));
    });
  }

  source(kernel: Kernel): string {
    return translate(kernel, this.#target).listing();
  }

  async submit(launches: readonly NativeLaunch[]): Promise<readonly number[] | undefined> {
    this.#catchUp();
    return await this.#queue.add(this.#timeline.submit(launches, this.#timestamps));
  }

  close(): Promise<void> {
    return this.#queue.close(() => release(this.#resources));
  }

  #load(image: Image): NativePipeline {
    this.#queue.assertUsable();
    return load(image, this.#loader);
  }

  #saver(key: string): PipelineSaver<NativePipeline> {
    return {
      key,
      compile: (kernel, options) =>
        new Promise((resolve) => {
          this.#queue.assertUsable();
          const image = imageOf(kernel, options, this.#target);
          resolve({ bytes: serialize(image), pipeline: this.#load(image) });
        }),
      restore: (bytes) => this.#load(deserialize(bytes) as Image),
    };
  }

  #catchUp(): void {
    this.#timeline.poll();
    this.#queue.assertUsable();
  }

  /** After a failure the threads may still be running, so memory stays until `close` has joined them. */
  #whenUnused(release: () => void): void {
    this.#queue.after(() => {
      if (!this.#queue.failure) release();
    });
  }
}
