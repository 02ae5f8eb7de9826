// One context with one in-order queue. Every command is enqueued without blocking, and watched to its end.

import type { Kernel } from "@samebit/kernel/ir";
import {
  DeviceError,
  DeviceQueue,
  type BuildCache,
  type CompileOptions,
  type Device,
} from "@samebit/plugin-api";
import type { DeviceOptions, Launch, Pipeline } from "@samebit/plugin-api";
import { Compiler, type Program, type Target } from "./compile.js";
import { CL, type Driver, type Handle } from "./driver.js";
import { StagingPool, type HostBlock } from "./staging.js";
import { Launcher, type OpenclBuffer } from "./commands.js";
import { pinnedBlocks } from "./pinned-memory.js";
import { create, statusError, statusName } from "./errors.js";
import { Timeline } from "./timeline.js";

interface OpenclPipeline extends Pipeline {
  readonly launcher: Launcher;
}

type OpenclLaunch = Launch<OpenclBuffer, OpenclPipeline>;

export class OpenclDevice implements Device<OpenclBuffer, OpenclPipeline> {
  readonly #cl: Driver;
  readonly #context: Handle;
  readonly #commandQueue: Handle;
  readonly #queue: DeviceQueue;
  readonly #timestamps: boolean;
  readonly #compiler: Compiler;
  readonly #timeline: Timeline;
  /** All of them, to be released. */
  readonly #commandQueues: Handle[] = [];
  readonly #uploads = new StagingPool();
  readonly #downloads: StagingPool;
  readonly #buffers = new Set<OpenclBuffer>();
  readonly #programs = new Set<Program>();
  /** Where the driver puts the event of the command just enqueued. */
  readonly #event = new BigUint64Array(1);

  constructor(target: Target, cache: BuildCache, options: DeviceOptions) {
    const { cl, platform, device } = target;
    const properties = BigUint64Array.of(BigInt(CL.CONTEXT_PLATFORM), platform, 0n);
    this.#cl = cl;
    this.#timestamps = options.timestamps ?? false;
    this.#context = create("clCreateContext", (status) =>
      cl.clCreateContext(properties, 1, BigUint64Array.of(device), null, null, status),
    );
    try {
      this.#commandQueue = this.#addQueue(device, this.#timestamps ? CL.QUEUE_PROFILING_ENABLE : 0);
      this.#downloads = target.pinsReads
        ? new StagingPool(pinnedBlocks(cl, this.#context, this.#addQueue(device, 0)))
        : this.#uploads;
    } catch (error) {
      this.#releaseContext();
      throw error;
    }
    this.#compiler = new Compiler(target, this.#context, cache, options.debug ?? false);
    const onFailure = (): void => this.#timeline.abandon();
    this.#queue = new DeviceQueue({ name: "OpenCL", timeoutMs: options.timeoutMs, onFailure });
    this.#timeline = new Timeline(cl, this.#queue, options);
  }

  allocate(sizeBytes: number): OpenclBuffer {
    this.#reclaim();
    const handle = create("clCreateBuffer", (status) =>
      this.#cl.clCreateBuffer(this.#context, CL.MEM_READ_WRITE, sizeBytes, null, status),
    );
    const buffer = { sizeBytes, handle, failure: undefined };
    this.#buffers.add(buffer);
    return buffer;
  }

  free(buffer: OpenclBuffer): void {
    if (this.#buffers.delete(buffer))
      this.#timeline.releaseWhenIdle(() => this.#cl.clReleaseMemObject(buffer.handle));
  }

  write(buffer: OpenclBuffer, offsetBytes: number, bytes: Uint8Array): void {
    this.#reclaim();
    if (bytes.length === 0) return;
    const block = this.#uploads.take(bytes.length);
    block.bytes.set(bytes);
    this.#queue.post(this.#transfer("clEnqueueWriteBuffer", buffer, offsetBytes, bytes.length, block));
  }

  async read(buffer: OpenclBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    this.#queue.assertUsable();
    if (buffer.failure) throw buffer.failure;
    if (into.length === 0) return;
    const block = this.#downloads.take(into.length);
    const fill = (): void => {
      // The caller may have transferred `into` away meanwhile, which leaves it empty.
      if (into.length > 0) into.set(block.bytes.subarray(0, into.length));
    };
    await this.#queue.add(
      this.#transfer("clEnqueueReadBuffer", buffer, offsetBytes, into.length, block, fill),
    );
  }

  get compilerKey(): string {
    return this.#compiler.key;
  }

  source(kernel: Kernel, options: CompileOptions): string {
    return this.#compiler.source(kernel, options);
  }

  async compile(kernel: Kernel, options: CompileOptions): Promise<OpenclPipeline> {
    this.#queue.assertUsable();
    return this.#queue.track(this.#build(kernel, options));
  }

  async submit(launches: readonly OpenclLaunch[]): Promise<readonly number[] | undefined> {
    this.#queue.assertUsable();
    const { events, refusal, unwritten } = this.#enqueue(launches);
    for (const buffer of unwritten) buffer.failure = refusal;
    let durations: number[] | undefined;
    const wait = this.#watch(events.at(-1), () => {
      if (this.#timestamps) durations = this.#durations(events);
      for (const event of events.slice(0, -1)) this.#cl.clReleaseEvent(event);
    });
    await this.#queue.add(wait);
    for (const buffer of unwritten) if (buffer.failure === refusal) buffer.failure = undefined;
    if (refusal) throw refusal;
    return durations;
  }

  close(): Promise<void> {
    return this.#queue.close(() => {
      for (const buffer of this.#buffers) this.free(buffer);
      this.#uploads.clear();
      this.#timeline.releaseWhenIdle(() => {
        this.#downloads.clear();
        for (const program of this.#programs) this.#compiler.release(program);
        this.#programs.clear();
        this.#releaseContext();
      });
    });
  }

  async #build(kernel: Kernel, options: CompileOptions): Promise<OpenclPipeline> {
    const program = await this.#compiler.compile(kernel, options);
    this.#programs.add(program);
    return {
      launcher: new Launcher(this.#cl, program.kernel, kernel),
      statistics: program.statistics,
      release: () => {
        if (this.#programs.delete(program))
          this.#timeline.releaseWhenIdle(() => this.#compiler.release(program));
      },
    };
  }

  #addQueue(device: Handle, properties: number): Handle {
    const queue = create("clCreateCommandQueue", (status) =>
      this.#cl.clCreateCommandQueue(this.#context, device, properties, status),
    );
    this.#commandQueues.push(queue);
    return queue;
  }

  #releaseContext(): void {
    for (const queue of this.#commandQueues) this.#cl.clReleaseCommandQueue(queue);
    this.#cl.clReleaseContext(this.#context);
  }

  /** A loop that never yields may allocate and write without end, so both first free what finished commands held. */
  #reclaim(): void {
    this.#timeline.poll();
    this.#queue.assertUsable();
  }

  /** Stops at the first launch that the driver refuses. Only the last launch needs an event, unless timed. */
  #enqueue(launches: readonly OpenclLaunch[]): {
    events: Handle[];
    refusal?: DeviceError;
    unwritten: OpenclBuffer[];
  } {
    const events: Handle[] = [];
    for (const [index, launch] of launches.entries()) {
      const event = this.#timestamps || index === launches.length - 1 ? this.#event : null;
      const refusal = launch.pipeline.launcher.enqueue(this.#commandQueue, launch, index, event);
      if (refusal) {
        const unwritten = launches
          .slice(index)
          .flatMap(({ pipeline, buffers }) => buffers.filter((_, at) => pipeline.launcher.writes[at]));
        return { events, refusal, unwritten: unwritten.map(({ buffer }) => buffer) };
      }
      if (event) events.push(event[0] ?? 0n);
    }
    return { events, unwritten: [] };
  }

  #transfer(
    call: "clEnqueueWriteBuffer" | "clEnqueueReadBuffer",
    { handle }: OpenclBuffer,
    offsetBytes: number,
    sizeBytes: number,
    block: HostBlock,
    onComplete?: () => void,
  ): () => unknown {
    const event = this.#event;
    const pool = call === "clEnqueueReadBuffer" ? this.#downloads : this.#uploads;
    const status = this.#cl[call](
      this.#commandQueue,
      handle,
      0,
      offsetBytes,
      sizeBytes,
      block.address,
      0,
      null,
      event,
    );
    if (status !== 0) {
      pool.giveBack(block);
      throw statusError(call, status);
    }
    return this.#watch(event[0], () => {
      onComplete?.();
      pool.giveBack(block);
    });
  }

  /** Gives the command that waits for the event. With no event, it waits for all that is queued. */
  #watch(event: Handle | undefined, onComplete: () => void): () => unknown {
    const marked = event ? 0 : this.#cl.clEnqueueMarkerWithWaitList(this.#commandQueue, 0, null, this.#event);
    const status = marked || this.#cl.clFlush(this.#commandQueue);
    if (status !== 0) {
      const call = marked ? "clEnqueueMarkerWithWaitList" : "clFlush";
      this.#queue.fail(new DeviceError("device-lost", `${call} failed with ${statusName(status)}`));
    }
    return this.#timeline.watch(event ?? this.#event[0] ?? 0n, onComplete);
  }

  #durations(events: readonly Handle[]): number[] | undefined {
    const nanoseconds = new BigUint64Array(1);
    const time = (event: Handle, name: number): bigint | undefined =>
      this.#cl.clGetEventProfilingInfo(event, name, 8, nanoseconds, null) === 0 ? nanoseconds[0] : undefined;
    const durations = [];
    for (const event of events) {
      const [start, end] = [time(event, CL.PROFILING_COMMAND_START), time(event, CL.PROFILING_COMMAND_END)];
      if (start === undefined || end === undefined) return undefined;
      durations.push(Number(end - start) / 1000);
    }
    return durations;
  }
}
