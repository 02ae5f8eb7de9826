// Keeps the threads fed, and tells the queue what they have finished.
//
// Submissions go into the ring as soon as they are made, so the threads run ahead of JavaScript. One waits in a backlog
// only while the ring is full, while the scratch memory must grow, or where it would overwrite what a read has yet to copy.

import { DeviceError, type DeviceQueue, type Launch } from "@samebit/plugin-api";
import { SlicingRunner } from "./calling-thread.js";
import type { Ring } from "./commands.js";
import type { NativePipeline } from "./compile.js";
import type { Heap, NativeBuffer } from "./heap.js";
import { CONTROL, LINE_BYTES, RING_LINES } from "./layout.js";
import type { Mapping, Resources } from "./resources.js";
import type { Runner } from "./runner.js";
import type { Runtime } from "./runtime.js";
import { memcpy } from "./system/library.js";
import { PAGE_BYTES, roundUp } from "./system/pages.js";
import { ThreadPool } from "./thread-pool.js";

/** A thread joins a launch only for this much work. */
const MIN_SHARE_NANOSECONDS = 2000;
/** About what it costs to wake the threads and hear back from them. */
const HAND_OVER_NANOSECONDS = 100_000;
/** The longest that a submission may hold the calling thread. */
const MAX_AT_ONCE_NANOSECONDS = 1_000_000;

export type NativeLaunch = Launch<NativeBuffer, NativePipeline>;

type Times = readonly number[] | undefined;

interface Submission {
  readonly kind: "submission";
  readonly launches: readonly NativeLaunch[];
  readonly scratchBytes: number;
  /** A word for each launch's time. */
  readonly times: NativeBuffer | undefined;
  /** How many launches are in the ring, and their time on one core and on their threads, in nanoseconds. */
  written: number;
  serialCost: number;
  parallelCost: number;
  /** The position after its last record, once that is written. */
  end: number;
  error: DeviceError | undefined;
  next: Command | undefined;
}

interface Read {
  readonly kind: "read";
  readonly buffer: NativeBuffer;
  next: Command | undefined;
}

type Command = Submission | Read;

export interface TimelineParts {
  readonly runtime: Runtime;
  readonly resources: Resources;
  readonly heap: Heap;
  readonly queue: DeviceQueue;
  readonly threads: number;
  readonly warn: (message: string) => void;
}

function scratchBytesOf(launches: readonly NativeLaunch[]): number {
  let scratchBytes = LINE_BYTES;
  for (const { pipeline, grid } of launches) {
    scratchBytes = Math.max(scratchBytes, pipeline.scratchBytes);
    if (grid[0] * grid[1] * grid[2] > Number.MAX_SAFE_INTEGER)
      throw new DeviceError(
        "driver",
        `A native launch has fewer than 2^53 workgroups, not ${grid.join(" × ")}`,
      );
  }
  return scratchBytes;
}

const overwritesRead = ({ pipeline, buffers }: NativeLaunch): boolean =>
  buffers.some(({ buffer }, binding) => buffer.pendingReads > 0 && pipeline.writable[binding]);

const isSmall = ({ serialCost, parallelCost }: Submission): boolean =>
  serialCost <= Math.min(MAX_AT_ONCE_NANOSECONDS, parallelCost + HAND_OVER_NANOSECONDS);

export class Timeline {
  readonly #parts: TimelineParts;
  readonly #ring: Ring;
  readonly #runner: Runner;
  #scratch: Mapping | undefined;
  #scratchStride = 0;
  /** The backlog, as a linked list. */
  #first: Command | undefined;
  #last: Command | undefined;
  /** The submission that the queue is waiting for. */
  #awaited: Submission | undefined;
  #pendingReads = 0;
  /** The most threads that a record wants, of those that the runner has yet to be given. */
  #wantedThreads = 0;
  /** Commands are numbered from 1. */
  #added = 0;
  #finished = 0;

  constructor(parts: TimelineParts) {
    const { runtime, resources, threads, warn } = parts;
    const { ring } = resources;
    const onProgress = (): void => this.poll();
    const pool = new ThreadPool({ runtime, ring, onProgress, warn }, threads);
    this.#parts = parts;
    this.#ring = ring;
    this.#runner = pool.threads > 0 ? pool : new SlicingRunner(runtime, ring, onProgress);
  }

  isInUse(buffer: NativeBuffer): boolean {
    return buffer.lastUse > this.#finished;
  }

  /** Gives the queue's command for the launches, which must be added to it at once. */
  submit(launches: readonly NativeLaunch[], timed: boolean): () => Times | Promise<Times> {
    const submission: Submission = {
      kind: "submission",
      launches,
      scratchBytes: scratchBytesOf(launches),
      times: timed ? this.#allocateTimes(launches.length) : undefined,
      written: 0,
      serialCost: 0,
      parallelCost: 0,
      end: Infinity,
      error: undefined,
      next: undefined,
    };
    const number = ++this.#added;
    if (!this.#runAtOnce(submission)) {
      for (const { buffers } of launches) for (const { buffer } of buffers) buffer.lastUse = number;
      this.#append(submission);
    }
    return () => this.#await(submission);
  }

  /** Gives the queue's command for a read, which must be added to it at once. */
  read(buffer: NativeBuffer, offsetBytes: number, into: Uint8Array): () => void {
    buffer.lastUse = ++this.#added;
    this.#append({ kind: "read", buffer, next: undefined });
    return () => {
      if (into.length > 0) memcpy(into, buffer.address + offsetBytes, into.length);
      buffer.pendingReads--;
      this.#pendingReads--;
      this.#finished++;
      this.#feed();
    };
  }

  /** Ends the commands that are done, without waiting. So a program that never yields gets their memory back. */
  poll(): void {
    for (let awaited = this.#awaited; awaited && this.#isDone(awaited); awaited = this.#awaited) {
      this.#awaited = undefined;
      this.#parts.queue.complete(this.#finish(awaited));
    }
  }

  /** Holds the calling thread for a moment, and polls. */
  pause(): void {
    this.#runner.pause();
    this.poll();
  }

  /** Abandons all work. The threads end soon, and may use its memory until they are joined. */
  stop(): void {
    this.#awaited = this.#first = this.#last = undefined;
    this.#runner.unwatch();
    this.#parts.runtime.stop(this.#ring.controlAddress);
  }

  /** Runs a small submission on the calling thread, if nothing is ahead of it. Any other is left partly written. */
  #runAtOnce(submission: Submission): boolean {
    const ring = this.#ring;
    const start = ring.end;
    if (!this.#parts.queue.idle || !this.#write(submission, start) || !isSmall(submission)) return false;
    this.#parts.runtime.run(ring.controlAddress, start, ring.end);
    // The threads never learn of these records, so the next ones take their place.
    submission.end = ring.end = start;
    this.#wantedThreads = 0;
    return true;
  }

  #append(command: Command): void {
    if (this.#last) this.#last.next = command;
    else this.#first = command;
    this.#last = command;
    this.#feed();
  }

  #feed(): void {
    for (let command = this.#first; command; command = this.#first) {
      if (command.kind === "read") {
        command.buffer.pendingReads++;
        this.#pendingReads++;
      } else if (!this.#write(command, this.#ring.done)) break;
      this.#first = command.next;
      command.next = undefined;
    }
    if (!this.#first) this.#last = undefined;
    if (this.#wantedThreads > 0) this.#runner.submit(this.#wantedThreads);
    this.#wantedThreads = 0;
  }

  /** Writes as many of the launches as may go into the ring now, and says whether that was all. */
  #write(submission: Submission, done: number): boolean {
    const ring = this.#ring;
    const { launches, times } = submission;
    if (submission.scratchBytes > this.#scratchStride && !submission.error) {
      if (done < ring.end) return false;
      submission.error = this.#growScratch(submission.scratchBytes);
    }
    for (let launch; !submission.error && (launch = launches[submission.written]); submission.written++) {
      if (!ring.hasRoom(done) || (this.#pendingReads > 0 && overwritesRead(launch))) return false;
      const { pipeline, scalars, grid } = launch;
      const cost = pipeline.cost(scalars, grid);
      const shares = Math.floor(cost / MIN_SHARE_NANOSECONDS) || 1;
      const threads = Math.min(this.#runner.threads, grid[0] * grid[1] * grid[2], shares);
      ring.append(launch, threads, times ? times.address + 8 * submission.written : 0);
      submission.serialCost += cost;
      submission.parallelCost += cost / threads;
      this.#wantedThreads = Math.max(this.#wantedThreads, threads);
    }
    submission.end = ring.end;
    return true;
  }

  /** No record may be running. Fresh pages are zero, as each thread's first word must be. */
  #growScratch(scratchBytes: number): DeviceError | undefined {
    const { resources } = this.#parts;
    const stride = roundUp(Math.max(scratchBytes, 1.5 * this.#scratchStride), PAGE_BYTES);
    const old = this.#scratch;
    try {
      this.#scratch = resources.map(stride * this.#runner.threads);
    } catch (error) {
      if (error instanceof DeviceError) return error;
      throw error;
    }
    this.#scratchStride = stride;
    this.#ring.setField(CONTROL.scratch, this.#scratch.address);
    this.#ring.setField(CONTROL.scratchStride, stride);
    if (old) resources.unmap(old);
    return undefined;
  }

  /** All earlier commands are done, so if the submission is to fail, it does so here. */
  #await(submission: Submission): Times | Promise<Times> {
    if (this.#isDone(submission)) return this.#finish(submission);
    this.#awaited = submission;
    // `poll` ends the command.
    return new Promise(() => undefined);
  }

  /** Where it is not done, `poll` will be called when there is more to do. */
  #isDone(submission: Submission): boolean {
    const ring = this.#ring;
    for (;;) {
      this.#feed();
      if (ring.done >= submission.end) return true;
      // One that is partly written has filled the ring.
      const position = submission.end < Infinity ? submission.end : ring.end - RING_LINES / 2;
      this.#runner.watch(position);
      // The threads may have passed it before they could see the request.
      if (ring.done < position) return false;
    }
  }

  #finish({ launches, times, error }: Submission): Times {
    this.#finished++;
    this.#runner.unwatch();
    const microseconds = times && this.#takeTimes(times, launches.length);
    if (error) throw error;
    return microseconds;
  }

  #allocateTimes(count: number): NativeBuffer {
    const zeros = new BigUint64Array(count + 1);
    const times = this.#parts.heap.allocate(zeros.byteLength);
    memcpy(times.address, zeros, zeros.byteLength);
    return times;
  }

  #takeTimes(times: NativeBuffer, count: number): number[] {
    const nanoseconds = new BigUint64Array(count + 1);
    memcpy(nanoseconds, times.address, nanoseconds.byteLength);
    this.#parts.heap.free(times);
    return Array.from(nanoseconds.subarray(0, count), (time) => Number(time) / 1000);
  }
}
