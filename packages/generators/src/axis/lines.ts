// An operation along an axis sees each operand as lines: a view of shape [outer, inner, length], where
// `outer` merges the axes before the chosen one and `inner` those after it.

import type { Capabilities } from "@samebit/plugin-api";
import { bindView, elementCount, runsBackwards, type View } from "../plan.js";

export type Dimension = 0 | 1 | 2;
export const OUTER = 0;
export const INNER = 1;
export const AXIS = 2;

/** The one stride that steps through a range of axes in row-major order, if there is one. */
function mergedStride({ shape, strides }: View, start: number, end: number): number | undefined {
  let [stride, count] = [0, 1];
  for (let axis = end - 1; axis >= start; axis--) {
    if (shape[axis] === 1) continue;
    if (count === 1) stride = strides[axis] ?? 0;
    else if (strides[axis] !== stride * count) return undefined;
    count *= shape[axis] ?? 1;
  }
  return stride;
}

/** With no axis, the whole view is one line. It gives `undefined` for a view that must be copied first. */
export function linesOf(view: View, axis: number | undefined): View | undefined {
  if (runsBackwards(view)) return undefined;
  const rank = view.shape.length;
  const [start, end] = axis === undefined ? [0, rank] : [axis, axis + 1];
  const ranges = [
    [0, start],
    [end, rank],
    [start, end],
  ] as const;
  const strides = ranges.map(([from, to]) => mergedStride(view, from, to));
  const shape = ranges.map(([from, to]) => elementCount(view.shape.slice(from, to)));
  return strides.every((stride) => stride !== undefined) ? { ...view, shape, strides } : undefined;
}

export function sizesOf({ shape }: View): { outer: number; inner: number; length: number; lines: number } {
  const [outer = 1, inner = 1, length = 1] = shape;
  return { outer, inner, length, lines: outer * inner };
}

/** Lines that lie in memory as a dense [outer, length, inner] array does. */
export function denseLines(type: View["type"], outer: number, inner: number, length: number): View {
  return { type, shape: [outer, inner, length], strides: [length * inner, 1, inner], offset: 0 };
}

export function isBindable(view: View, capabilities: Capabilities): boolean {
  return bindView(0, view, capabilities).binding.sizeBytes <= capabilities.limits.maxBindingBytes;
}

/** Whether that many elements of one line lie so far apart that fewer lines would not help to bind them. */
export function isScattered(view: View, count: number, capabilities: Capabilities): boolean {
  const line = { ...view, shape: [1, 1, Math.min(count, sizesOf(view).length)] };
  return bindView(0, line, capabilities).binding.sizeBytes > capabilities.limits.maxBindingBytes / 2;
}

/** Of the given dimensions, the one along which some view reaches furthest. */
export function longestOf(dimensions: readonly Dimension[], views: readonly View[]): Dimension | undefined {
  const reach = (dimension: Dimension): number =>
    Math.max(
      ...views.map(({ shape, strides }) => (shape[dimension] ?? 1) * Math.abs(strides[dimension] ?? 0)),
    );
  return dimensions.toSorted((a, b) => reach(b) - reach(a))[0];
}
