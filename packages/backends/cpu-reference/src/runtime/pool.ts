// The calling thread's side of the worker pool. Threads start with the first large job, keep the process
// alive only while they have one, and retire when idle.

import { DeviceError } from "@samebit/plugin-api";
import { aligned, type Heap } from "./heap.js";
import type { Host, Thread } from "./host.js";
import { runLength, type Job, type Runner, type Step } from "./step.js";
import { Control, CONTROL_BYTES, Field, OPEN, RECORD_BYTES, WORKER_SOURCE } from "./worker-source.js";

export function recordBytes({ parameters }: Step): number {
  return RECORD_BYTES + aligned(parameters.length * 4);
}

export interface PoolOptions {
  readonly threads: number;
  readonly idleMs: number;
  readonly log: (message: string) => void;
}

/** Threads that started together. Each group has its own control block, so one that is retiring takes no job. */
interface WorkerGroup {
  readonly control: Int32Array;
  readonly threads: Thread[];
}

interface RunningJob {
  /** The word at which each step's record starts. */
  readonly records: readonly number[];
  readonly resolve: (times: number[]) => void;
  readonly reject: (error: DeviceError) => void;
}

export class Pool implements Runner {
  readonly #host: Host;
  readonly #heap: Heap;
  readonly #options: PoolOptions;
  #group: WorkerGroup | undefined;
  #running: RunningJob | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  /** Settles once all retired threads have ended. Until then they hold the memory. */
  #retired: Promise<unknown> = Promise.resolve();

  constructor(host: Host, heap: Heap, options: PoolOptions) {
    this.#host = host;
    this.#heap = heap;
    this.#options = options;
  }

  run(job: Job): Promise<number[]> {
    clearTimeout(this.#idleTimer);
    const { control, threads } = this.#group ?? this.#start();
    const records = this.#writeTable(job);
    control[Control.steps] = job.steps.length;
    control[Control.table] = job.tableAddress;
    control[Control.scratch] = job.scratchAddress;
    control[Control.scratchBytes] = job.scratchBytes;
    control[Control.heapBytes] = this.#heap.bytes.length;
    control[Control.done] = 0;
    Atomics.store(control, Control.state, OPEN);
    Atomics.notify(control, Control.state);
    for (const thread of threads) thread.hold(true);
    return new Promise((resolve, reject) => (this.#running = { records, resolve, reject }));
  }

  finish(deadlineMs: number): number[] | undefined {
    if (!this.#group || !this.#running) return undefined;
    const { control, threads } = this.#group;
    while (Atomics.load(control, Control.done) === 0) {
      const leftMs = deadlineMs - performance.now();
      if (leftMs <= 0) return undefined;
      this.#host.sleep(control, Control.done, leftMs);
    }
    const { records } = this.#running;
    this.#running = undefined;
    for (const thread of threads) thread.hold(false);
    this.#idleTimer = setTimeout(() => void this.stop(), this.#options.idleMs);
    if (typeof this.#idleTimer === "object") this.#idleTimer.unref();
    const floats = new Float32Array(this.#heap.bytes.buffer);
    return records.map((record) => floats[record + Field.microseconds] ?? 0);
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idleTimer);
    const threads = this.#group?.threads ?? [];
    this.#group = this.#running = undefined;
    if (threads.length > 0) this.#options.log(`retired ${threads.length} worker threads`);
    const ending = [this.#retired, ...threads.map((thread) => thread.terminate())];
    await (this.#retired = Promise.all(ending).then(() => undefined));
  }

  #start(): WorkerGroup {
    const controlBuffer = new SharedArrayBuffer(CONTROL_BYTES);
    const group: WorkerGroup = { control: new Int32Array(controlBuffer), threads: [] };
    this.#group = group;
    const events = {
      // It may be of an earlier job, which `finish` ended.
      onReport: () => {
        const running = this.#running;
        const times = this.finish(0);
        if (times) running?.resolve(times);
      },
      // Between jobs nothing is lost, and the next job starts a new group.
      onDeath: (cause: unknown) => {
        if (this.#group !== group) return;
        const message = `A worker thread of the CPU device died: ${String(cause)}`;
        this.#running?.reject(new DeviceError("device-lost", message, { cause }));
        void this.stop();
      },
    };
    for (let thread = 0; thread < this.#options.threads; thread++) {
      const setup = { memory: this.#heap.memory, controlBuffer, thread };
      try {
        group.threads.push(this.#host.startThread(WORKER_SOURCE, setup, events));
      } catch (cause) {
        const message = `The CPU device cannot start a thread (SAMEBIT_THREADS=0 needs none): ${String(cause)}`;
        throw new DeviceError("device-lost", message, { cause });
      }
    }
    this.#options.log(`started ${group.threads.length} worker threads`);
    return group;
  }

  /** Gives the word at which each step's record starts. */
  #writeTable({ steps, codeAddresses, tableAddress }: Job): number[] {
    const { words } = this.#heap;
    let address = tableAddress;
    return steps.map((step, at) => {
      const record = address / 4;
      words.set(step.parameters, record + RECORD_BYTES / 4);
      address += recordBytes(step);
      words[record + Field.claimed] = 0;
      words[record + Field.finished] = 0;
      words[record + Field.items] = step.items;
      words[record + Field.runLength] = Math.min(step.items, runLength(step, this.#options.threads));
      words[record + Field.programId] = step.program.id;
      words[record + Field.codeAddress] = codeAddresses[at] ?? 0;
      words[record + Field.codeBytes] = step.program.code.sizeBytes;
      words[record + Field.nextRecord] = address;
      return record;
    });
  }
}
