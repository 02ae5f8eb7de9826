// Samebit against itself under other settings. A cold time is the first run of a new process, with every kernel
// cache off.

import type { Task } from "../protocol.js";
import { quantile, type Entry, type Standing } from "../race.js";
import { absence, compare, digits, notMeasured, shrink, titleOn, type Case, type Row } from "./case.js";

export interface Comparison {
  readonly id: string;
  readonly title: string;
  readonly task: Task;
  readonly subject: Entry;
  /** Each gives a row, whose title ends in `suffix`. */
  readonly others: readonly { readonly entry: Entry; readonly suffix?: string }[];
  readonly target?: number | undefined;
}

const NO_CACHES = {
  SAMEBIT_DISK_CACHE: "0",
  POCL_KERNEL_CACHE: "0",
  MESA_SHADER_CACHE_DISABLE: "true",
  __GL_SHADER_DISK_CACHE: "0",
};
const COLD_STARTS = 3;
/** A program of many calls needs hundreds of runs before the engine has compiled the host's part. */
const LONGER_TURNS = 3;

export function compareSettings({ id, title, task, subject, others, target }: Comparison): Case {
  return {
    id,
    async run(context) {
      const { track, quick } = context;
      const turnMs = context.pace.turnMs * (task.kind === "transformer" ? LONGER_TURNS : 1);
      const entries = [subject, ...others.map(({ entry }) => entry)].map((entry) => ({
        ...entry,
        task: entry.task && shrink(entry.task, context),
        environment: { ...NO_CACHES, ...entry.environment },
      }));
      const why = await absence(subject, context);
      if (why) return { rows: [notMeasured(titleOn({ entry: subject }, title), why, target)], standings: [] };
      const races: Standing[][] = [];
      for (let left = quick ? 1 : COLD_STARTS; left > 0; left--) {
        track.clear();
        const pace = left > 1 ? { rounds: 0, turnMs: 0 } : { ...context.pace, turnMs };
        races.push(await track.race(entries, [shrink(task, context)], pace));
      }
      track.clear();
      const standings = races.at(-1) ?? [];
      const cold = (at: number): string =>
        digits(
          quantile(
            races.map((race) => race[at]?.timings[0]?.coldMs ?? NaN),
            0.5,
          ),
        );
      const [first, ...rest] = standings as [Standing, ...Standing[]];
      const rows = rest.map((other, at): Row => {
        const row = { ...compare(title + (others[at]?.suffix ?? ""), first, [other], "ms"), target };
        if (row.ratio === undefined) return row;
        return {
          ...row,
          ours: `${row.ours} (cold ${cold(0)})`,
          theirs: `${row.theirs} (cold ${cold(at + 1)})`,
        };
      });
      return { rows, standings };
    },
  };
}
