// Plans a reduction over any axes. Each run of neighbouring axes is a stage, and the last run goes first. So dense
// elements are read once and where they lie, and the later stages read only the states that it left.

import { elementCount, reductionType, stateTypes, type Reduction } from "@samebit/generators";
import { reshaped } from "../../graph/copy.js";
import type { Operand, Planner } from "../../graph/graph.js";
import { broadcastView } from "../../graph/layout.js";
import { denseAs, linesShape, type AxisRun } from "../lines.js";

export interface ReduceOptions {
  /** A temporary when left out. */
  readonly into?: Operand | undefined;
  /** It has the result's shape. */
  readonly shift?: Operand;
  readonly ddof?: number | undefined;
}

/** Adds the reductions of one operand. Their results keep the reduced axes, with a length of 1. */
export interface Reducer {
  /** The first element of each line. */
  readonly firsts: Operand;
  readonly reduce: (reduction: Reduction, options?: ReduceOptions) => Operand;
}

/** The axes are in order. Lengths play no part, so that a batch of one has the stages of any other. */
function runsOf(axes: readonly number[], rank: number): [AxisRun, ...AxisRun[]] {
  const ends = axes.filter((axis) => !axes.includes(axis + 1));
  const starts = axes.filter((axis) => !axes.includes(axis - 1));
  const runs = starts.map((start, at): AxisRun => [start, (ends[at] ?? start) + 1]);
  const [last = [rank, rank], ...earlier] = runs.reverse();
  return [last, ...earlier];
}

const without = (shape: readonly number[], [start, end]: AxisRun): number[] =>
  shape.map((length, axis) => (axis >= start && axis < end ? 1 : length));

/** `x` is not empty. */
export function reducerOf(planner: Planner, x: Operand, axes: readonly number[]): Reducer {
  const { type, shape } = x.view;
  const runs = runsOf(axes, shape.length);
  const lines = reshaped(planner, x, linesShape(shape, runs[0]));
  const kept = runs.reduce(without, shape);
  const count = elementCount(shape) / elementCount(kept);
  const broadcast = ({ buffer, view }: Operand, to: readonly number[]): Operand => ({
    buffer,
    view: broadcastView(view, to),
  });
  const alongLines = (shift: Operand): Operand => {
    const ofEachLine = reshaped(
      planner,
      broadcast(shift, without(shape, runs[0])),
      lines.view.shape.with(1, 1),
    );
    return broadcast(ofEachLine, lines.view.shape);
  };

  function reduce(reduction: Reduction, { into, shift, ddof }: ReduceOptions = {}): Operand {
    const result = denseAs(into ?? planner.temporary(reductionType(reduction, type), kept), kept);
    let [sources, left] = [shift ? [lines, alongLines(shift)] : [lines], shape];
    for (const [at, run] of runs.entries()) {
      const stage = { type, count, ddof, isFirst: at === 0, isLast: at === runs.length - 1 };
      const seen = linesShape(left, run);
      const outputs = stage.isLast
        ? [denseAs(result, seen.with(1, 1))]
        : stateTypes(reduction, stage, planner.target.arithmetic).map((word) =>
            planner.temporary(word, seen.with(1, 1)),
          );
      const inputs = stage.isFirst ? sources : sources.map((state) => denseAs(state, seen));
      planner.add({ kind: "reduction", reduction, stage }, inputs, outputs);
      [sources, left] = [outputs, without(left, run)];
    }
    return result;
  }

  return { firsts: { buffer: x.buffer, view: { ...x.view, shape: kept } }, reduce };
}
