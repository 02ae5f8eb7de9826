// Axes and shapes, as operators are given them.

import { invalidInput } from "../errors.js";
import { formatShape } from "../values/value.js";
import type { Call } from "./call.js";

/** A negative axis counts from the end. */
export function normaliseAxis(axis: number, rank: number): number {
  if (!Number.isInteger(axis) || axis < -rank || axis >= rank)
    throw invalidInput(`axis ${axis} is out of range for rank ${rank}`);
  return axis < 0 ? axis + rank : axis;
}

export function normaliseAxes(axes: readonly number[], rank: number): number[] {
  const normal = axes.map((axis) => normaliseAxis(axis, rank));
  if (new Set(normal).size < normal.length)
    throw invalidInput(`the axes ${formatShape(axes)} name one twice`);
  return normal;
}

/** The attribute `axis`, as an axis of the first input. */
export const axisOf = (call: Call, otherwise?: number): number =>
  normaliseAxis(call.attributes.int("axis", otherwise), call.shape(0).length);

/** A list that older opsets give as an attribute, and newer ones as a known input. */
export function listOf(call: Call, attribute: string, input: number): readonly number[] | undefined {
  if (call.has(input)) return call.numbers(input);
  return call.attributes.has(attribute) ? call.attributes.ints(attribute) : undefined;
}

export function checkLengths(shape: readonly number[]): readonly number[] {
  if (shape.every((length) => Number.isSafeInteger(length) && length >= 0)) return shape;
  throw invalidInput(`${formatShape(shape)} is not a shape`);
}

export function broadcastShape(shapes: readonly (readonly number[])[]): number[] {
  const rank = shapes.reduce((most, { length }) => Math.max(most, length), 0);
  const result = new Array<number>(rank).fill(1);
  for (const shape of shapes)
    for (const [at, length] of shape.entries()) {
      const axis = at + rank - shape.length;
      if (result[axis] === 1) result[axis] = length;
      else if (length !== 1 && length !== result[axis])
        throw invalidInput(`the shapes ${shapes.map(formatShape).join(" and ")} do not broadcast`);
    }
  return result;
}

/** How far apart neighbours along each axis lie, in row-major order. */
export function stridesOf(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--)
    strides[axis - 1] = (strides[axis] ?? 1) * (shape[axis] ?? 1);
  return strides;
}
