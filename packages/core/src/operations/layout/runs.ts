// Padding, rolling and tiling all take a stretch of an axis that has been continued past its ends. However long the
// stretch is, a few evenly spaced runs cover it, and a run is a plain copy between views.

import type { View } from "@samebit/generators";
import { addCopy } from "../../graph/copy.js";
import type { Operand, Planner } from "../../graph/graph.js";

/** How an axis goes on past its ends. */
export type Continuation = "edge" | "reflect" | "symmetric" | "wrap";

/** Copies of `length` elements, which begin at `first` and go by `step`. They land at `start`, and `period` apart. */
interface Run {
  readonly first: number;
  readonly step: number;
  readonly length: number;
  readonly start: number;
  readonly copies: number;
  readonly period: number;
}

/** Runs on several axes multiply. Past this many copies, a pass through a temporary is cheaper. */
const MAX_COPIES = 27;

const once = (start: number, length: number, first: number, step: number): Run => ({
  first,
  step,
  length,
  start,
  copies: 1,
  period: 0,
});

/** The continued axis is made of blocks, and a mirror reverses every other one. */
function periodicRuns(length: number, from: number, to: number, mode: Continuation): Run[] {
  const block = mode === "reflect" ? length - 1 : length;
  const blocksInPeriod = mode === "wrap" ? 1 : 2;
  function runAt(position: number, count: number, copies: number): Run {
    const number = Math.floor(position / block);
    const within = position - number * block;
    const [first, step] = number % blocksInPeriod === 0 ? [within, 1] : [length - 1 - within, -1];
    return { first, step, length: count, start: position - from, copies, period: blocksInPeriod * block };
  }
  const head = Math.min(Math.ceil(from / block) * block, to);
  const blocks = Math.floor((to - head) / block);
  const tail = head + blocks * block;
  const middle = Array.from({ length: blocksInPeriod }, (_, at) =>
    runAt(head + at * block, block, Math.ceil((blocks - at) / blocksInPeriod)),
  );
  return [runAt(from, head - from, 1), ...middle, runAt(tail, to - tail, 1)];
}

/** Under `edge`, the stretch holds the whole axis. */
function runsOf(length: number, from: number, to: number, mode: Continuation): Run[] {
  if (length === 1) return [once(0, to - from, 0, 0)];
  if (from === 0 && to === length) return [once(0, length, 0, 1)];
  const runs =
    mode === "edge"
      ? [once(0, -from, 0, 0), once(-from, length, 0, 1), once(length - from, to - length, length - 1, 0)]
      : periodicRuns(length, from, to, mode);
  return runs.filter((run) => run.length > 0 && run.copies > 0);
}

/** Puts `lengths` in the place of an axis. Its place and the `steps` count elements of that axis. */
function laidAlong(view: View, axis: number, place: number, lengths: number[], steps: number[]): View {
  const stride = view.strides[axis] ?? 0;
  return {
    type: view.type,
    shape: view.shape.toSpliced(axis, 1, ...lengths),
    strides: view.strides.toSpliced(axis, 1, ...steps.map((step) => step * stride)),
    offset: view.offset + place * stride,
  };
}

/** `runs` are for the leading axes. It works from the last of them, so that a new axis moves none still to come. */
function addRuns(planner: Planner, from: Operand, to: Operand, runs: readonly (readonly Run[])[]): void {
  const axis = runs.length - 1;
  if (axis < 0) addCopy(planner, from, to);
  for (const { first, step, length, start, copies, period } of runs[axis] ?? []) {
    const [lengths, reads, writes] =
      copies > 1
        ? [
            [copies, length],
            [0, step],
            [period, 1],
          ]
        : [[length], [step], [1]];
    addRuns(
      planner,
      { ...from, view: laidAlong(from.view, axis, first, lengths, reads) },
      { ...to, view: laidAlong(to.view, axis, start, lengths, writes) },
      runs.slice(0, axis),
    );
  }
}

/** Fills `result` from the continued `x`, which has its rank. `starts` are where it begins on each axis of `x`. */
export function addContinued(
  planner: Planner,
  x: Operand,
  result: Operand,
  starts: readonly number[],
  mode: Continuation,
): void {
  const { type, shape } = result.view;
  if (shape.includes(0)) return;
  let source = x;
  let copies = 1;
  let pass: Run[][] = [];
  for (const [axis, length] of x.view.shape.entries()) {
    const start = starts[axis] ?? 0;
    const runs = runsOf(length, start, start + (shape[axis] ?? 0), mode);
    if (copies * runs.length > MAX_COPIES) {
      const done = shape.slice(0, axis);
      const partial = planner.temporary(type, [...done, ...x.view.shape.slice(axis)]);
      addRuns(planner, source, partial, pass);
      [source, copies, pass] = [partial, 1, done.map((whole) => [once(0, whole, 0, 1)])];
    }
    copies *= runs.length;
    pass.push(runs);
  }
  addRuns(planner, source, result, pass);
}
