// Nodes of a graph together with the memory that one launch runs them over. Every view is lines.

import { sliceView, type SlotView } from "../elementwise/job.js";
import type { View } from "../plan.js";
import { isFold, type LineNode, type Value } from "./graph.js";
import { AXIS, sizesOf, type Dimension } from "./lines.js";
import { LANES, SEGMENT, segmentCount } from "./order.js";
import type { Statistic } from "./statistics.js";

export interface Operand extends SlotView {
  readonly value: Value;
}

/** Its lines are at most a segment long, unless it `isReduction` and stores the states of its segments. */
export interface AxisJob {
  readonly nodes: readonly LineNode[];
  /** One that is `perLine` has stride 0 on the axis. */
  readonly inputs: readonly Operand[];
  /** One that is `perLine` has an element on the axis for each segment, or for each lane of each. None is an input. */
  readonly outputs: readonly Operand[];
  /** Has the job's shape, and lays out its programs' `index`. */
  readonly positions: View;
  /** The index that the first element has in the whole axis. */
  readonly firstIndex?: number;
  /** A reduction leaves out the fold over lanes, which makes its work 32 times as wide. */
  readonly lanesApart?: boolean;
  /** Idle workgroup memory. */
  readonly padBytes?: number;
}

export function statisticsOf({ nodes }: AxisJob): Statistic[] {
  return nodes.filter(isFold).map(({ statistic }) => statistic);
}

/** Whether it takes a single pass over its elements, and stores none. */
export function isReduction(job: AxisJob): boolean {
  return statisticsOf(job).length === 1 && job.outputs.every(({ value }) => value.perLine);
}

/** The layout that a walk should suit: that of the first input which is not broadcast, or else a dense one. */
export function leadOf({ inputs, positions }: AxisJob): View {
  const isWhole = ({ value, view }: Operand): boolean =>
    !value.perLine && view.strides.every((stride, at) => stride > 0 || view.shape[at] === 1);
  return inputs.find(isWhole)?.view ?? positions;
}

export function operandsOf({ inputs, outputs }: AxisJob): Operand[] {
  return [...inputs, ...outputs];
}

/** The results that a reduction stores for each line. */
export function partCount(job: AxisJob): number {
  return segmentCount(sizesOf(job.positions).length) * (job.lanesApart ? LANES : 1);
}

export function mapViews(job: AxisJob, change: (view: View) => View, changeOutput = change): AxisJob {
  return {
    ...job,
    inputs: job.inputs.map((input) => ({ ...input, view: change(input.view) })),
    outputs: job.outputs.map((output) => ({ ...output, view: changeOutput(output.view) })),
    positions: change(job.positions),
  };
}

/** The axis is cut only between segments. */
export function sliceJob(job: AxisJob, dimension: Dimension, start: number, end: number): AxisJob {
  const slice = (view: View): View => sliceView(view, dimension, start, end);
  if (dimension !== AXIS) return mapViews(job, slice);
  const parts = job.lanesApart ? LANES : 1;
  const sliceParts = (view: View): View =>
    sliceView(view, AXIS, (start / SEGMENT) * parts, segmentCount(end) * parts);
  return { ...mapViews(job, slice, sliceParts), firstIndex: (job.firstIndex ?? 0) + start };
}
