// What the operations along an axis share. Each sees its operand as lines: `[outer, length, inner]`, where `outer`
// merges the axes before the chosen one and `inner` those after it.

import { denseView, elementCount } from "@samebit/generators";
import { reshaped } from "../graph/copy.js";
import type { Operand, Planner } from "../graph/graph.js";
import type { CallOptions } from "./call.js";

export interface AxisOptions extends CallOptions {
  /** A negative one counts from the end. The last when left out. */
  readonly axis?: number | undefined;
}

/** Neighbouring axes, whose elements in row-major order are one line. */
export type AxisRun = readonly [start: number, end: number];

export function linesShape(shape: readonly number[], [start, end]: AxisRun): number[] {
  return [shape.slice(0, start), shape.slice(start, end), shape.slice(end)].map(elementCount);
}

/** With no axis, all the elements are one line. The few views that strides cannot merge are copied. */
export function asLines(planner: Planner, x: Operand, axis: number | undefined): Operand {
  const { shape } = x.view;
  return reshaped(planner, x, linesShape(shape, axis === undefined ? [0, shape.length] : [axis, axis + 1]));
}

export function denseAs({ buffer, view }: Operand, shape: readonly number[]): Operand {
  return { buffer, view: denseView(view.type, shape) };
}
