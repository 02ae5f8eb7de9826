// Statistics together with the memory that they run over. Every view is lines, of the sources' shape, but
// for the outputs of a reduction.

import { sliceView, type SlotView } from "../elementwise/job.js";
import type { ElementProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";
import type { View } from "../plan.js";
import { AXIS, sizesOf, type Dimension } from "./lines.js";
import { LANES, SEGMENT, segmentCount } from "./order.js";
import type { Statistic } from "./statistics.js";

/** What a normalising job does with each element once it has the statistics. */
export interface ElementStage {
  /** It takes x, the statistics and the job's `others`. With `fromTerm`, it takes the last term in place of x. */
  program(fromTerm: boolean): ElementProgram;
  /** The last statistic's term is worth keeping for the program. */
  readonly hasCostlyTerm: boolean;
  /** Lays out the program's `index`. */
  readonly positions: View;
  /** Idle workgroup memory. */
  readonly padBytes: number;
}

export interface AxisJob {
  /** The tensor, or the words of states to merge. */
  readonly sources: readonly SlotView[];
  /** A reduction's earlier statistics, or the further inputs of an element stage. */
  readonly others: readonly SlotView[];
  /** A reduction's have one element on the axis for each segment, or for each lane of each. */
  readonly outputs: readonly SlotView[];
  readonly statistics: readonly Statistic[];
  /** The index that the sources' first element has in the whole axis. */
  readonly firstIndex: number;
  /** A reduction leaves out the fold over lanes, which makes its work 32 times as wide. */
  readonly lanesApart?: boolean;
  /** With it, the lines are at most a segment long. Without it, the job is a reduction. */
  readonly stage?: ElementStage | undefined;
}

export function sourceOf(job: AxisJob): View {
  return pick(job.sources, 0).view;
}

export function operandsOf({ sources, others, outputs }: AxisJob): SlotView[] {
  return [...sources, ...others, ...outputs];
}

/** The results that a reduction stores for each line. */
export function partCount(job: AxisJob): number {
  return segmentCount(sizesOf(sourceOf(job)).length) * (job.lanesApart ? LANES : 1);
}

export function mapViews(job: AxisJob, change: (view: View) => View, changeOutput = change): AxisJob {
  const changed = (operands: readonly SlotView[], by: typeof change): SlotView[] =>
    operands.map(({ slot, view }) => ({ slot, view: by(view) }));
  return {
    ...job,
    sources: changed(job.sources, change),
    others: changed(job.others, change),
    outputs: changed(job.outputs, changeOutput),
    stage: job.stage && { ...job.stage, positions: change(job.stage.positions) },
  };
}

/** The axis is cut only between segments. */
export function sliceJob(job: AxisJob, dimension: Dimension, start: number, end: number): AxisJob {
  const slice = (view: View): View => sliceView(view, dimension, start, end);
  if (dimension !== AXIS) return mapViews(job, slice);
  const parts = job.lanesApart ? LANES : 1;
  const sliceParts = (view: View): View =>
    sliceView(view, AXIS, (start / SEGMENT) * parts, segmentCount(end) * parts);
  return { ...mapViews(job, slice, sliceParts), firstIndex: job.firstIndex + start };
}
