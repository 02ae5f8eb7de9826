// One context with one in-order queue. Every command is enqueued without blocking, and watched to its end.

import type { OpenclDevice as CompilerFeatures } from "@samebit/compiler-options";
import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError, type BuildCache, type CompileOptions, type Device } from "@samebit/plugin-api";
import type { DeviceOptions, Launch, Pipeline } from "@samebit/plugin-api";
import { Compiler, type Program } from "./compile.js";
import { CL, type Driver, type Handle } from "./driver.js";
import { HostPool, type HostBlock } from "./host-memory.js";
import { Launcher, type OpenclBuffer } from "./launcher.js";
import { pinnedBlocks } from "./pinned-memory.js";
import { create, statusError, statusName } from "./status.js";
import { Timeline } from "./timeline.js";

export interface Target {
  readonly cl: Driver;
  readonly platform: Handle;
  readonly device: Handle;
  readonly compiler: CompilerFeatures;
  /** What a program binary depends on, beside its source and options. */
  readonly identity: Readonly<Record<string, string>>;
  /** Whether reads go through pinned memory. */
  readonly pinsReads: boolean;
}

interface OpenclPipeline extends Pipeline {
  readonly launcher: Launcher;
}

type OpenclLaunch = Launch<OpenclBuffer, OpenclPipeline>;

export class OpenclDevice implements Device<OpenclBuffer, OpenclPipeline> {
  readonly #cl: Driver;
  readonly #context: Handle;
  readonly #queue: Handle;
  readonly #timestamps: boolean;
  readonly #compiler: Compiler;
  readonly #timeline: Timeline;
  /** All of them, to be released. */
  readonly #queues: Handle[] = [];
  readonly #uploads = new HostPool();
  readonly #downloads: HostPool;
  readonly #buffers = new Set<OpenclBuffer>();
  readonly #programs = new Set<Program>();
  readonly #builds = new Set<Promise<Program>>();
  /** Where the driver puts the event of the command just enqueued. */
  readonly #event = new BigUint64Array(1);
  #closing: Promise<void> | undefined;

  constructor(target: Target, cache: BuildCache, options: DeviceOptions) {
    const { cl, platform, device } = target;
    const properties = BigUint64Array.of(BigInt(CL.CONTEXT_PLATFORM), platform, 0n);
    this.#cl = cl;
    this.#timestamps = options.timestamps ?? false;
    this.#context = create("clCreateContext", (status) =>
      cl.clCreateContext(properties, 1, BigUint64Array.of(device), null, null, status),
    );
    try {
      this.#queue = this.#addQueue(device, this.#timestamps ? CL.QUEUE_PROFILING_ENABLE : 0);
      this.#downloads = target.pinsReads
        ? new HostPool(pinnedBlocks(cl, this.#context, this.#addQueue(device, 0)))
        : this.#uploads;
    } catch (error) {
      this.#releaseContext();
      throw error;
    }
    this.#compiler = new Compiler(target, this.#context, cache, options.debug ?? false);
    this.#timeline = new Timeline(cl, options);
  }

  allocate(sizeBytes: number): OpenclBuffer {
    this.#assertUsable();
    const handle = create("clCreateBuffer", (status) =>
      this.#cl.clCreateBuffer(this.#context, CL.MEM_READ_WRITE, sizeBytes, null, status),
    );
    const buffer = { sizeBytes, handle, failure: undefined };
    this.#buffers.add(buffer);
    return buffer;
  }

  free(buffer: OpenclBuffer): void {
    if (this.#buffers.delete(buffer)) this.#releaseLater(() => this.#cl.clReleaseMemObject(buffer.handle));
  }

  write(buffer: OpenclBuffer, offsetBytes: number, bytes: Uint8Array): void {
    this.#assertUsable();
    if (bytes.length === 0) return;
    const block = this.#uploads.take(bytes.length);
    block.bytes.set(bytes);
    this.#transfer("clEnqueueWriteBuffer", buffer, offsetBytes, bytes.length, block);
  }

  read(buffer: OpenclBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#assertUsable();
      if (buffer.failure) throw buffer.failure;
      if (into.length === 0) {
        resolve();
        return;
      }
      const block = this.#downloads.take(into.length);
      this.#transfer("clEnqueueReadBuffer", buffer, offsetBytes, into.length, block, (failure) => {
        // The caller may have transferred `into` away meanwhile, which leaves it empty.
        if (!failure && into.length > 0) into.set(block.bytes.subarray(0, into.length));
        if (failure) reject(failure);
        else resolve();
      });
    });
  }

  get compilerKey(): string {
    return this.#compiler.key;
  }

  source(kernel: Kernel, options: CompileOptions): string {
    return this.#compiler.source(kernel, options);
  }

  async compile(kernel: Kernel, options: CompileOptions): Promise<OpenclPipeline> {
    this.#assertUsable();
    const build = this.#compiler.compile(kernel, options);
    this.#builds.add(build);
    try {
      const program = await build;
      this.#programs.add(program);
      return {
        launcher: new Launcher(this.#cl, program.kernel, kernel),
        statistics: program.statistics,
        release: () => {
          if (this.#programs.delete(program)) this.#releaseLater(() => this.#compiler.release(program));
        },
      };
    } finally {
      this.#builds.delete(build);
    }
  }

  submit(launches: readonly OpenclLaunch[]): Promise<readonly number[] | undefined> {
    return new Promise((resolve, reject) => {
      this.#assertUsable();
      const { events, refusal, unwritten } = this.#enqueue(launches);
      for (const buffer of unwritten) buffer.failure = refusal;
      this.#watch(events.at(-1), (failure) => {
        for (const buffer of unwritten) if (buffer.failure === refusal) buffer.failure = undefined;
        const error = failure ?? refusal;
        if (error) reject(error);
        else resolve(this.#timestamps ? this.#durations(events) : undefined);
        if (!failure) for (const event of events.slice(0, -1)) this.#cl.clReleaseEvent(event);
      });
    });
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    await Promise.allSettled(this.#builds);
    for (const buffer of this.#buffers) this.free(buffer);
    await new Promise<void>((resolve) => this.#timeline.after(resolve));
    this.#uploads.clear();
    this.#releaseLater(() => {
      this.#downloads.clear();
      for (const program of this.#programs) this.#compiler.release(program);
      this.#programs.clear();
      this.#releaseContext();
    });
  }

  #addQueue(device: Handle, properties: number): Handle {
    const queue = create("clCreateCommandQueue", (status) =>
      this.#cl.clCreateCommandQueue(this.#context, device, properties, status),
    );
    this.#queues.push(queue);
    return queue;
  }

  #releaseContext(): void {
    for (const queue of this.#queues) this.#cl.clReleaseCommandQueue(queue);
    this.#cl.clReleaseContext(this.#context);
  }

  #assertUsable(): void {
    if (this.#closing) throw new DeviceError("closed", "The OpenCL device is closed");
    if (this.#timeline.failure) throw this.#timeline.failure;
  }

  /** Drivers block in a release until the object is idle, which on a hung device is never. */
  #releaseLater(release: () => void): void {
    this.#timeline.after(() => {
      if (this.#timeline.failure?.code !== "timeout") release();
    });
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
      const refusal = launch.pipeline.launcher.enqueue(this.#queue, launch, index, event);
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
    settle?: (failure?: DeviceError) => void,
  ): void {
    const event = this.#event;
    const pool = call === "clEnqueueReadBuffer" ? this.#downloads : this.#uploads;
    const status = this.#cl[call](
      this.#queue,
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
    this.#watch(event[0], (failure) => {
      settle?.(failure);
      // After a failure nothing says when the driver is done with the block.
      if (!failure) pool.giveBack(block);
    });
  }

  /** With no event, it waits for all that is queued. */
  #watch(event: Handle | undefined, settle: (failure?: DeviceError) => void): void {
    const marked = event ? 0 : this.#cl.clEnqueueMarkerWithWaitList(this.#queue, 0, null, this.#event);
    this.#timeline.watch(event ?? this.#event[0] ?? 0n, settle);
    const status = marked || this.#cl.clFlush(this.#queue);
    if (status === 0) return;
    const call = marked ? "clEnqueueMarkerWithWaitList" : "clFlush";
    this.#timeline.fail(new DeviceError("device-lost", `${call} failed with ${statusName(status)}`));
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
