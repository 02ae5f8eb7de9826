// The compiling device: one WebAssembly memory, one queue, and the threads that work in it.
//
// Memory is assigned when a call is made, and touched only in the queue's order. So nothing waits to be
// freed, and running out of memory fails one call and leaves the device usable.

import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError, DeviceQueue } from "@samebit/plugin-api";
import type { CompileOptions, Device, DeviceOptions, Launch } from "@samebit/plugin-api";
import { compile, sourceOf, type Loader } from "./compile.js";
import type { CompilerTarget } from "./compiler/index.js";
import { SlicingRunner } from "./runtime/calling-thread.js";
import { collect } from "./runtime/collector.js";
import { wasm } from "./runtime/engine.js";
import { Heap, HeapFullError, type Block } from "./runtime/heap.js";
import type { Host } from "./runtime/host.js";
import { Planner, type CpuPipeline } from "./runtime/planner.js";
import { Pool, type PoolOptions } from "./runtime/pool.js";
import { Scheduler } from "./runtime/scheduler.js";
import type { Program, Runner } from "./runtime/step.js";

export interface Machine {
  readonly host: Host;
  readonly target: CompilerTarget;
  readonly pool: PoolOptions;
}

function unloaded(): never {
  throw new DeviceError("closed", "The CPU device is closed");
}

export class CpuDevice implements Device<Block, CpuPipeline> {
  readonly #host: Host;
  readonly #target: CompilerTarget;
  readonly #timestamps: boolean;
  readonly #queue: DeviceQueue;
  readonly #heap: Heap;
  readonly #planner: Planner;
  readonly #runner: Runner;
  readonly #scheduler: Scheduler;
  /** Each holds the memory, and the program may keep its pipeline long after closing the device. */
  readonly #programs = new Set<Program>();
  #programCount = 0;

  readonly #loader: Loader = {
    load: (bytes) => this.#queue.track(this.#load(bytes)),
    unload: (program) => {
      this.free(program.code);
      this.#queue.after(() => this.#unload(program));
    },
  };

  constructor({ host, target, pool }: Machine, { timeoutMs, timestamps = false, debug }: DeviceOptions) {
    const heap = new Heap(target.sharedMemory);
    const workers = debug ? Math.min(1, pool.threads) : pool.threads;
    const threads = Math.max(1, workers);
    const runner =
      workers > 0 ? new Pool(host, heap, { ...pool, threads: workers }) : new SlicingRunner(host, heap);
    const queue = new DeviceQueue({ name: "CPU", timeoutMs, onFailure: () => void runner.stop() });
    this.#host = host;
    this.#target = target;
    this.#timestamps = timestamps;
    this.#queue = queue;
    this.#heap = heap;
    this.#planner = new Planner(heap, threads);
    this.#runner = runner;
    this.#scheduler = new Scheduler({ host, heap, queue, runner });
  }

  allocate(sizeBytes: number): Block {
    return this.#withMemory(() => this.#heap.allocate(sizeBytes));
  }

  free(buffer: Block): void {
    this.#heap.free(buffer);
  }

  write(buffer: Block, offsetBytes: number, bytes: Uint8Array): void {
    this.#queue.assertUsable();
    this.#scheduler.write(buffer.address + offsetBytes, bytes);
  }

  read(buffer: Block, offsetBytes: number, into: Uint8Array): Promise<void> {
    return this.#scheduler.read(buffer.address + offsetBytes, into);
  }

  async compile(kernel: Kernel, options: CompileOptions): Promise<CpuPipeline> {
    this.#queue.assertUsable();
    return compile(kernel, options, this.#target, this.#loader);
  }

  source(kernel: Kernel): string {
    return sourceOf(kernel, this.#target);
  }

  async submit(launches: readonly Launch<Block, CpuPipeline>[]): Promise<readonly number[] | undefined> {
    const job = this.#withMemory(() => this.#planner.plan(launches));
    const times = await this.#scheduler.run(job, launches, this.#timestamps);
    return this.#timestamps ? times : undefined;
  }

  close(): Promise<void> {
    return this.#queue.close(async () => {
      await this.#runner.stop();
      for (const program of this.#programs) this.#unload(program);
      this.#planner.trim();
      const sizeBytes = this.#heap.bytes.length;
      this.#heap.release();
      collect(this.#host, sizeBytes);
    });
  }

  /** Runs `work`. If the heap is full, it frees the jobs' block and runs it again, and then moves blocks together. */
  #withMemory<T>(work: () => T): T {
    this.#queue.assertUsable();
    for (let attempt = 1; ; attempt++) {
      try {
        return work();
      } catch (error) {
        if (!(error instanceof HeapFullError)) throw error;
        if (attempt === 1) this.#planner.trim();
        else if (attempt === 2 && error.fragmented) this.#scheduler.move(this.#heap.compact());
        else throw error;
      }
    }
  }

  async #load(bytes: Uint8Array): Promise<Program> {
    this.#queue.assertUsable();
    const env = { memory: this.#heap.memory };
    const { instance } = await wasm.instantiate(bytes, { env }).catch((cause: unknown) => {
      throw new DeviceError("compile-failed", `WebAssembly refused a kernel: ${String(cause)}`, { cause });
    });
    const code = this.allocate(bytes.length);
    this.write(code, 0, bytes);
    const program = { id: this.#programCount++, code, run: instance.exports["run"] as Program["run"] };
    this.#programs.add(program);
    return program;
  }

  #unload(program: Program): void {
    program.run = unloaded;
    this.#programs.delete(program);
  }
}
