// Every launch becomes a step. A step is a number of independent items, which threads claim in runs.

import type { Block } from "./heap.js";

/** A WebAssembly module whose `run` does the items from `first` up to `end`. */
export interface Program {
  /** Never used again on its device. Workers remember their instances by it. */
  readonly id: number;
  /** The module's bytes. A waiting worker receives no messages, so it reads them from the heap. */
  readonly code: Block;
  /** The device replaces it on unloading, since it holds the memory. */
  run: (parameters: number, scratch: number, first: number, end: number) => void;
}

export interface Step {
  readonly program: Program;
  /** The 32-bit words that `run` finds at its first argument. */
  readonly parameters: readonly number[];
  /** What each thread needs for itself. */
  readonly scratchBytes: number;
  /** Below 2³¹. */
  readonly items: number;
  /** A rough time for all items on one core; infinite where it depends on the data. */
  readonly nanoseconds: number;
}

/** A submission's steps, with the memory that was set aside for running them. */
export interface Job {
  readonly steps: readonly Step[];
  /** Where each step's code is when the job runs. */
  readonly codeAddresses: readonly number[];
  /** Room for each step's record and parameters. */
  readonly tableAddress: number;
  /** Thread `t` owns `scratchBytes` from `scratchAddress + t · scratchBytes`. */
  readonly scratchAddress: number;
  readonly scratchBytes: number;
}

/** Runs one job at a time, leaving the event loop free. After a rejection it must only be stopped. */
export interface Runner {
  /** Gives each step's time in microseconds. */
  run(job: Job): Promise<number[]>;
  /**
   * Holds the calling thread until the job is done, or until `performance.now()` reaches the deadline. Where
   * it gives the times, the job's promise never settles.
   */
  finish(deadlineMs: number): number[] | undefined;
  /** Abandons any job, whose promise then never settles. */
  stop(): Promise<void>;
}

const [SHORT_RUN_NANOSECONDS, LONG_RUN_NANOSECONDS] = [30_000, 4_000_000];

/**
 * The items in one claim. Short runs balance the threads. They also let the engine swap in its optimised
 * code, which it does only between calls. Where there is work enough, long runs keep each thread in one
 * stretch of memory, which the processor prefetches.
 */
export function runLength({ items, nanoseconds }: Step, threads: number): number {
  const lasting = (time: number): number => (Number.isFinite(nanoseconds) ? (items * time) / nanoseconds : 0);
  const long = Math.min(lasting(LONG_RUN_NANOSECONDS), items / (64 * threads));
  return Math.ceil(Math.max(lasting(SHORT_RUN_NANOSECONDS), long, items / (1024 * threads)));
}
