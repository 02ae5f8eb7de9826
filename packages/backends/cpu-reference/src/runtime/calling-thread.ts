// Running steps without workers: small jobs at once, and large ones in slices between turns of the event loop.

import type { Heap } from "./heap.js";
import type { Host } from "./host.js";
import { runLength, type Job, type Runner, type Step } from "./step.js";

/** Below this, handing a step to the workers and hearing back costs more than they save. */
export const SMALL_STEP_NANOSECONDS = 200_000;
const SMALL_JOB_NANOSECONDS = 2_000_000;
const SLICE_MS = 8;

export function isSmall(steps: readonly Step[]): boolean {
  let total = 0;
  for (const { nanoseconds } of steps) {
    if (nanoseconds > SMALL_STEP_NANOSECONDS) return false;
    total += nanoseconds;
  }
  return total <= SMALL_JOB_NANOSECONDS;
}

function writeParameters({ words }: Heap, { tableAddress }: Job, { parameters }: Step): void {
  const start = tableAddress / 4;
  // For so few words, a loop is faster than `set`.
  for (let at = 0; at < parameters.length; at++) words[start + at] = parameters[at] ?? 0;
}

/** With `timed`, gives each step's time in microseconds. */
export function runAtOnce(heap: Heap, job: Job, timed: boolean): number[] {
  const times = [];
  for (const step of job.steps) {
    const started = timed ? performance.now() : 0;
    writeParameters(heap, job, step);
    step.program.run(job.tableAddress, job.scratchAddress, 0, step.items);
    if (timed) times.push((performance.now() - started) * 1000);
  }
  return times;
}

/** Yields before each run of items, and returns each step's time in microseconds. */
function* runsOf(heap: Heap, job: Job): Generator<undefined, number[]> {
  const times = [];
  for (const step of job.steps) {
    const started = performance.now();
    const length = runLength(step, 1);
    writeParameters(heap, job, step);
    for (let first = 0; first < step.items; first += length) {
      yield;
      step.program.run(job.tableAddress, job.scratchAddress, first, Math.min(step.items, first + length));
    }
    times.push((performance.now() - started) * 1000);
  }
  return times;
}

/** A slice ends only between items, so one long item holds the thread for as long as it takes. */
export class SlicingRunner implements Runner {
  readonly #host: Host;
  readonly #heap: Heap;
  #runs: Generator<undefined, number[]> | undefined;

  constructor(host: Host, heap: Heap) {
    this.#host = host;
    this.#heap = heap;
  }

  async run(job: Job): Promise<number[]> {
    const runs = (this.#runs = runsOf(this.#heap, job));
    for (;;) {
      await new Promise<void>((resolve) => this.#host.nextTurn(resolve));
      if (this.#runs !== runs) return new Promise(() => undefined);
      const times = this.finish(performance.now() + SLICE_MS);
      if (times) return times;
    }
  }

  finish(deadlineMs: number): number[] | undefined {
    while (this.#runs && performance.now() < deadlineMs) {
      const { done, value } = this.#runs.next();
      if (!done) continue;
      this.#runs = undefined;
      return value;
    }
    return undefined;
  }

  stop(): Promise<void> {
    this.#runs = undefined;
    return Promise.resolve();
  }
}
