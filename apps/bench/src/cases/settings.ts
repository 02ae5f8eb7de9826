// Samebit against itself under another setting. A cold time is the first run of a new process, with every kernel
// cache off.

import { quantile, type Implementation, type Measurement } from "../harness.js";
import type { Task } from "../protocol.js";
import { shrink, type Case } from "./case.js";
import { compare, notMeasured, threeDigits, titleOn } from "./row.js";

export interface SettingsComparison {
  readonly id: string;
  readonly title: string;
  readonly task: Task;
  readonly subject: Implementation;
  readonly baseline: Implementation;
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

export function compareSettings({ id, title, task, subject, baseline, target }: SettingsComparison): Case {
  return {
    id,
    async run(context) {
      const { harness, sampling, quick } = context;
      const implementations = [subject, baseline].map((implementation) => ({
        ...implementation,
        task: implementation.task && shrink(implementation.task, context),
        environment: { ...NO_CACHES, ...implementation.environment },
      }));
      const why = await harness.whyUnavailable(subject);
      if (why)
        return {
          rows: [notMeasured(titleOn({ implementation: subject }, title), why, target)],
          measurements: [],
        };
      const starts: Measurement[][] = [];
      for (let left = quick ? 1 : COLD_STARTS; left > 0; left--) {
        harness.stopAll();
        starts.push(
          await harness.measure(implementations, [shrink(task, context)], left > 1 ? COLD_ONLY : sampling),
        );
      }
      harness.stopAll();
      const measurements = starts.at(-1) as [Measurement, Measurement];
      const row = { ...compare(title, measurements[0], [measurements[1]], "ms"), target };
      if (row.ratio === undefined) return { rows: [row], measurements };
      function withColdTime(cell: string, at: number): string {
        const timesMs = starts.map((start) => start[at]?.timings[0]?.coldMs ?? NaN);
        return `${cell} (cold ${threeDigits(quantile(timesMs, 0.5))})`;
      }
      const cells = { subject: withColdTime(row.subject, 0), baselines: withColdTime(row.baselines, 1) };
      return { rows: [{ ...row, ...cells }], measurements };
    },
  };
}
