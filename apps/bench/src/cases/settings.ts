// Samebit against itself under another setting, or on another backend. A cold time is the first run of a new process, with every kernel
// cache off.

import {
  quantile,
  spreadOf,
  type Implementation,
  type Measurement,
  type Sampling,
  type Timing,
} from "../harness.js";
import type { Task } from "../protocol.js";
import { shrink, type Case, type Context } from "./case.js";
import { compare, notMeasured, threeDigits, titleOn, type Row } from "./row.js";

export interface SettingsComparison {
  readonly id: string;
  readonly title: string;
  readonly task: Task;
  readonly subject: Implementation;
  readonly baseline: Implementation;
  /** The starts use the caches, which an earlier one has filled. */
  readonly keepsCaches?: boolean;
  readonly target?: number | undefined;
}

const NO_CACHES = {
  SAMEBIT_DISK_CACHE: "0",
  POCL_KERNEL_CACHE: "0",
  MESA_SHADER_CACHE_DISABLE: "true",
  __GL_SHADER_DISK_CACHE: "0",
};
const COLD_STARTS = 3;
const COLD_ONLY = { rounds: 0, roundMs: 0, warmUpMs: 0 };

type Pair = [subject: Measurement, baseline: Measurement];

/** Each start has new processes. Only the last is sampled after its first result. */
async function coldStarts(given: SettingsComparison, context: Context, sampling: Sampling): Promise<Pair[]> {
  const { harness, quick } = context;
  const implementations = [given.subject, given.baseline].map((implementation) => ({
    ...implementation,
    task: implementation.task && shrink(implementation.task, context),
    environment: { ...(!given.keepsCaches && NO_CACHES), ...implementation.environment },
  }));
  const tasks = [shrink(given.task, context)];
  const starts: Pair[] = [];
  if (given.keepsCaches) await harness.measure(implementations, tasks, COLD_ONLY);
  for (let left = quick ? 1 : COLD_STARTS; left > 0; left--) {
    harness.stopAll();
    starts.push((await harness.measure(implementations, tasks, left > 1 ? COLD_ONLY : sampling)) as Pair);
  }
  harness.stopAll();
  return starts;
}

function caseOf(
  { id, title, subject, target }: SettingsComparison,
  measure: (context: Context) => Promise<{ row: Row; measurements: Pair }>,
): Case {
  return {
    id,
    async run(context) {
      const why = await context.harness.whyUnavailable(subject);
      if (why)
        return {
          rows: [notMeasured(titleOn({ implementation: subject }, title), why, target)],
          measurements: [],
        };
      const { row, measurements } = await measure(context);
      return { rows: [{ ...row, target }], measurements };
    },
  };
}

/** Compares the steady times, and notes the cold ones. */
export function compareSettings(given: SettingsComparison): Case {
  return caseOf(given, async (context) => {
    const starts = await coldStarts(given, context, context.sampling);
    const measurements = starts.at(-1) as Pair;
    const row = compare(given.title, measurements[0], [measurements[1]], "ms");
    if (row.ratio === undefined) return { row, measurements };
    function withColdTime(cell: string, side: 0 | 1): string {
      const timesMs = starts.map((start) => start[side].timings[0]?.coldMs ?? NaN);
      return `${cell} (cold ${threeDigits(quantile(timesMs, 0.5))})`;
    }
    const cells = { subject: withColdTime(row.subject, 0), baselines: withColdTime(row.baselines, 1) };
    return { row: { ...row, ...cells }, measurements };
  });
}

/** Compares the times to open the device, load any model, and get the first result. */
export function compareFirstResults(given: SettingsComparison): Case {
  return caseOf(given, async (context) => {
    const starts = await coldStarts(given, context, COLD_ONLY);
    function overStarts(side: 0 | 1): Measurement {
      const all = starts.map((start) => start[side]);
      const failed = all.find(({ failure }) => failure !== undefined);
      if (failed) return failed;
      const timings = all.flatMap((one) => one.timings);
      const timesMs = timings.map(({ openMs = 0, coldMs }) => openMs + coldMs);
      const timing = {
        ...(timings[0] as Timing),
        medianMs: quantile(timesMs, 0.5),
        spread: spreadOf(timesMs),
      };
      return { ...(all[0] as Measurement), timings: [timing] };
    }
    const measurements: Pair = [overStarts(0), overStarts(1)];
    return { row: compare(given.title, measurements[0], [measurements[1]], "ms"), measurements };
  });
}
