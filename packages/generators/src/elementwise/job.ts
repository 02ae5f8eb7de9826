// An element program together with the memory that it runs over.

import type { View } from "../plan.js";
import { denseView } from "../plan.js";
import type { ElementProgram } from "./program.js";

export interface SlotView {
  readonly slot: number;
  readonly view: View;
}

/** Every view has the job's shape. An input may share its slot with an output that has the same view. */
export interface ElementJob {
  readonly program: ElementProgram;
  readonly shape: readonly number[];
  readonly inputs: readonly SlotView[];
  readonly outputs: readonly SlotView[];
  /** Lays out the program's `index` as if it were an operand. Dense when left out. */
  readonly positions?: View | undefined;
}

/** The work that follows a producer, which core asks it to run. Input 0 of the program is the producer's result. */
export interface Consumer {
  readonly program: ElementProgram;
  /** The program's other inputs, with the result's shape. Its outputs are dense, and none is an input. */
  readonly inputs: readonly View[];
}

export function positionsOf(job: ElementJob): View {
  return job.positions ?? denseView("u32", job.shape);
}

function mapViews(job: ElementJob, change: (view: View) => View): ElementJob {
  const changed = ({ slot, view }: SlotView): SlotView => ({ slot, view: change(view) });
  const positions = change(positionsOf(job));
  const [inputs, outputs] = [job.inputs.map(changed), job.outputs.map(changed)];
  return { program: job.program, shape: positions.shape, inputs, outputs, positions };
}

/** Two ranges that cover a length above one. They meet at a power of two, so the second stays aligned. */
export function halves(length: number): [start: number, end: number][] {
  const middle = 2 ** Math.ceil(Math.log2(length) - 1);
  return [
    [0, middle],
    [middle, length],
  ];
}

export function sliceView(view: View, axis: number, start: number, end: number): View {
  const offset = view.offset + start * (view.strides[axis] ?? 0);
  return { ...view, shape: view.shape.with(axis, end - start), offset };
}

export function sliceJob(job: ElementJob, axis: number, start: number, end: number): ElementJob {
  return mapViews(job, (view) => sliceView(view, axis, start, end));
}

/** Drops axes of one, and merges those that every operand steps through evenly. One axis always remains. */
export function mergeAxes(job: ElementJob, { keepLast }: { keepLast: boolean }): ElementJob {
  const views = [positionsOf(job), ...[...job.inputs, ...job.outputs].map(({ view }) => view)];
  /** Each run of merged axes, by its innermost one. */
  const runs: { axis: number; length: number }[] = [];
  for (const [axis, length] of job.shape.entries()) {
    const apart = keepLast && axis === job.shape.length - 1;
    if (length === 1 && !apart) continue;
    const run = runs.at(-1);
    if (run && !apart && views.every(({ strides }) => strides[run.axis] === (strides[axis] ?? 0) * length)) {
      Object.assign(run, { axis, length: run.length * length });
    } else runs.push({ axis, length });
  }
  if (runs.length === 0) return mapViews(job, (view) => ({ ...view, shape: [1], strides: [1] }));
  const shape = runs.map(({ length }) => length);
  return mapViews(job, (view) => ({
    ...view,
    shape,
    strides: runs.map(({ axis }) => view.strides[axis] ?? 0),
  }));
}
