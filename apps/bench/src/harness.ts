// Times tasks on several implementations. Each result is checked first. Then the implementations' rounds are
// interleaved, so that a change in the machine's load falls on all alike.

import { ResultChecker, sampleIndices } from "./check.js";
import { isManyCalls, type LibraryInfo, type Setup, type Task } from "./protocol.js";
import { Subprocess, type SubprocessOptions } from "./subprocess.js";

/** A library with its settings. */
export interface Implementation extends Setup {
  readonly label: string;
  /** In place of the task that the others run. */
  readonly task?: Task;
}

export interface Timing {
  readonly task: Task;
  readonly medianMs: number;
  /** The interquartile range, as a share of the median. */
  readonly spread: number;
  readonly coldMs: number;
  readonly openMs: number | undefined;
  readonly error: number | undefined;
  readonly variant: string | undefined;
}

export interface Measurement {
  readonly implementation: Implementation;
  info?: LibraryInfo;
  /** Why it has no figure. */
  failure?: string;
  /** One for each task. */
  readonly timings: Timing[];
}

export interface Sampling {
  readonly rounds: number;
  /** A round has as many iterations as take about this long. */
  readonly roundMs: number;
  /** The least warm-up of a task of many calls, whose host code the engine optimises only after hundreds of runs. */
  readonly warmUpMs: number;
}

/** One implementation's rounds of one task. */
interface Series {
  readonly measurement: Measurement;
  readonly subprocess: Subprocess;
  readonly firstResult: Omit<Timing, "medianMs" | "spread">;
  readonly iterations: number;
  readonly rounds: number;
  readonly timesMs: number[];
}

/** Warm-up ends when so many rounds in a row have not been faster than the best by a twentieth. */
const [STEADY_ROUNDS, MAX_WARM_UP_ROUNDS] = [3, 20];
const MAX_ITERATIONS = 2000;
/** An iteration longer than this gets few rounds. */
const [SLOW_MS, SLOW_ROUNDS] = [700, 3];

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] ?? NaN;
}

export const spreadOf = (timesMs: readonly number[]): number =>
  (quantile(timesMs, 0.75) - quantile(timesMs, 0.25)) / quantile(timesMs, 0.5);

/** Gives the best time of an iteration, and how many fill a round. */
async function warmUp(
  subprocess: Subprocess,
  task: Task,
  { roundMs, warmUpMs }: Sampling,
): Promise<{ bestMs: number; iterations: number }> {
  const endMs = performance.now() + (isManyCalls(task) ? warmUpMs : 0);
  let bestMs = await subprocess.request("time", 1);
  const iterations = (): number => Math.max(1, Math.min(Math.round(roundMs / bestMs), MAX_ITERATIONS));
  const maxRounds = bestMs < roundMs ? MAX_WARM_UP_ROUNDS : 0;
  for (
    let round = 0, steady = 0;
    performance.now() < endMs || (round < maxRounds && steady < STEADY_ROUNDS);
    round++
  ) {
    const timeMs = await subprocess.request("time", iterations());
    steady = timeMs < 0.95 * bestMs ? 0 : steady + 1;
    bestMs = Math.min(bestMs, timeMs);
  }
  return { bestMs, iterations: iterations() };
}

/** An implementation's first failure is kept, and ends its part. */
async function attempt(measurement: Measurement, action: () => Promise<void>): Promise<void> {
  if (measurement.failure !== undefined) return;
  await action().catch((error: unknown) => (measurement.failure = (error as Error).message));
}

export class Harness {
  readonly #options: SubprocessOptions;
  readonly #running = new Map<string, { subprocess: Subprocess; info: Promise<LibraryInfo> }>();

  constructor(options: SubprocessOptions) {
    this.#options = options;
  }

  /** A process serves many cases. A library that was absent stays so, and a process that died is started again. */
  async start(implementation: Implementation): Promise<{ subprocess: Subprocess; info: LibraryInfo }> {
    const key = JSON.stringify({ ...implementation, label: undefined, task: undefined });
    let running = this.#running.get(key);
    await running?.info;
    if (!running?.subprocess.alive) {
      const subprocess = new Subprocess(implementation, this.#options);
      this.#running.set(key, (running = { subprocess, info: subprocess.request("open", implementation) }));
    }
    return { subprocess: running.subprocess, info: await running.info };
  }

  /** Why the implementation cannot start, if it cannot. */
  whyUnavailable(implementation: Implementation): Promise<string | undefined> {
    return this.start(implementation).then(
      () => undefined,
      (error: unknown) => (error as Error).message,
    );
  }

  async measure(
    implementations: readonly Implementation[],
    tasks: readonly Task[],
    sampling: Sampling,
  ): Promise<Measurement[]> {
    const measurements = implementations.map((implementation): Measurement => ({
      implementation,
      timings: [],
    }));
    const rank = ({ implementation }: Measurement): number => Number(implementation.library === "samebit");
    const peersFirst = measurements.toSorted((a, b) => rank(a) - rank(b));
    for (const task of tasks) await this.#measureTask(peersFirst, task, sampling);
    return measurements;
  }

  /** Ends every process. The next measurement starts new ones. */
  stopAll(): void {
    for (const { subprocess } of this.#running.values()) subprocess.stop();
    this.#running.clear();
  }

  async #measureTask(measurements: readonly Measurement[], common: Task, sampling: Sampling): Promise<void> {
    const commonChecker = new ResultChecker(common);
    const started: Subprocess[] = [];
    const allSeries: Series[] = [];

    for (const measurement of measurements) {
      const { implementation } = measurement;
      const task = implementation.task ?? common;
      const checker = implementation.task ? new ResultChecker(task) : commonChecker;
      await attempt(measurement, async () => {
        const { subprocess, info } = await this.start(implementation);
        measurement.info = info;
        started.push(subprocess);
        const { samples, coldMs, openMs, variant } = await subprocess.request("prepare", {
          task,
          indices: sampleIndices(task),
        });
        const firstResult = { task, coldMs, openMs, variant, error: checker.check(implementation, samples) };
        const { bestMs, iterations } =
          sampling.rounds > 0 ? await warmUp(subprocess, task, sampling) : { bestMs: coldMs, iterations: 0 };
        await subprocess.waitUntilIdle();
        const rounds = bestMs > SLOW_MS ? SLOW_ROUNDS : sampling.rounds;
        allSeries.push({ measurement, subprocess, firstResult, iterations, rounds, timesMs: [] });
      });
    }
    for (let round = 0; round < sampling.rounds; round++) {
      for (const { measurement, subprocess, iterations, timesMs } of allSeries.filter(
        ({ rounds }) => round < rounds,
      ))
        await attempt(measurement, async () => {
          timesMs.push(await subprocess.request("time", iterations));
          await subprocess.waitUntilIdle();
        });
    }
    await Promise.allSettled(started.map((subprocess) => subprocess.request("release", null)));
    for (const { measurement, timesMs, firstResult } of allSeries)
      measurement.timings.push({
        ...firstResult,
        medianMs: quantile(timesMs, 0.5),
        spread: spreadOf(timesMs),
      });
  }
}
