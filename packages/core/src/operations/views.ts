// Operations that lay the same memory out anew. Only `reshape` may copy, and it does where NumPy does.

import { denseView, elementCount, type View } from "@samebit/generators";
import type { DType } from "../tensor/host-data.js";
import { broadcastView, checkShape, formatShape, normaliseAxis } from "../tensor/layout.js";
import { reshapeView } from "../tensor/reshape-view.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";

function inferLength(call: Call, shape: readonly number[], size: number): readonly number[] {
  const unknown = Array.isArray(shape) ? shape.indexOf(-1) : -1;
  if (unknown < 0) return shape;
  if (shape.lastIndexOf(-1) !== unknown)
    throw call.invalid(`only one length in ${formatShape(shape)} may be -1`);
  const length = size / elementCount(checkShape(call.name, shape.with(unknown, 1)));
  if (Number.isInteger(length)) return shape.with(unknown, length);
  throw call.invalid(`no one length for the -1 gives ${formatShape(shape)} ${size} elements`);
}

/** The elements in row-major order under another shape. One length may be −1, and is then inferred. */
export function reshape<T extends DType>(
  x: Tensor<T>,
  shape: readonly number[],
  options?: CallOptions,
): Tensor<T> {
  const call = new Call("reshape", [x], options).withArguments([x, shape]);
  const checked = checkShape("reshape", inferLength(call, shape, x.size));
  if (elementCount(checked) !== x.size) {
    throw call.invalid(
      `${formatShape(x.shape)} has ${x.size} elements, and ${formatShape(checked)} has ${elementCount(checked)}`,
    );
  }
  const view = reshapeView(x.view, checked);
  if (view) return call.alias(x, view);
  const copy = call.copy(x);
  const result = call.alias(copy, denseView(x.dtype, checked));
  copy.dispose();
  return result;
}

/** A view whose axis `i` is the tensor's axis `axes[i]`. By default the axes are reversed. */
export function transpose<T extends DType>(
  x: Tensor<T>,
  options?: CallOptions & { readonly axes?: readonly number[] | undefined },
): Tensor<T> {
  const call = new Call("transpose", [x], options);
  const { view } = x;
  const rank = view.shape.length;
  const given = options?.axes ?? view.shape.map((_, axis) => rank - 1 - axis);
  const axes =
    Array.isArray(given) && Array.from(given, (axis: number) => normaliseAxis("transpose", axis, rank));
  if (!axes || axes.length !== rank || new Set(axes).size !== rank)
    throw call.invalid(`\`axes\` must be an array that names each of the ${rank} axes once`);
  const permute = (values: readonly number[]): number[] => axes.map((axis) => values[axis] ?? 0);
  return call.alias(x, { ...view, shape: permute(view.shape), strides: permute(view.strides) });
}

/** A view that repeats the tensor along new leading axes and axes of length 1. */
export function broadcastTo<T extends DType>(
  x: Tensor<T>,
  shape: readonly number[],
  options?: CallOptions,
): Tensor<T> {
  const call = new Call("broadcastTo", [x], options).withArguments([x, shape]);
  const checked = checkShape("broadcastTo", shape);
  const added = checked.length - x.shape.length;
  if (added < 0 || x.shape.some((length, axis) => length !== 1 && length !== checked[axis + added]))
    throw call.invalid(`${formatShape(x.shape)} does not broadcast to ${formatShape(checked)}`);
  return call.alias(x, broadcastView(x.view, checked));
}

/** As Python's `start:end:step`: a negative position counts from the end, and one past an end is held to it. */
export interface SliceRange {
  /** By default, the range's own place in the list. */
  readonly axis?: number | undefined;
  readonly start?: number | undefined;
  readonly end?: number | undefined;
  readonly step?: number | undefined;
}

const RANGE_FIELDS = ["axis", "start", "end", "step"];

function checkRange(call: Call, range: unknown): SliceRange {
  if (typeof range !== "object" || range === null || Array.isArray(range))
    throw call.invalid("a range is an object such as { axis: 0, start: 1, end: 3 }");
  for (const [field, value] of Object.entries(range)) {
    if (!RANGE_FIELDS.includes(field))
      throw call.invalid(`a range has ${RANGE_FIELDS.join(", ")}, and no ${JSON.stringify(field)}`);
    if (value !== undefined && !Number.isSafeInteger(value))
      throw call.invalid(`\`${field}\` must be a whole number, not ${String(value)}`);
    if (field === "step" && value === 0) throw call.invalid("`step` must not be 0");
  }
  return range;
}

function cut(view: View, axis: number, { start, end, step = 1 }: SliceRange): View {
  const [length = 0, stride = 0] = [view.shape[axis], view.strides[axis]];
  const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
  const place = (given: number | undefined, otherwise: number): number =>
    given === undefined ? otherwise : Math.min(Math.max(given < 0 ? given + length : given, least), most);
  const [first, limit] =
    step > 0 ? [place(start, least), place(end, most)] : [place(start, most), place(end, least)];
  const count = Math.max(Math.ceil((limit - first) / step), 0);
  return {
    ...view,
    shape: view.shape.with(axis, count),
    strides: view.strides.with(axis, count > 1 && stride !== 0 ? stride * step : Math.abs(stride)),
    offset: view.offset + first * stride,
  };
}

/** A view of part of a tensor, with the same rank. */
export function slice<T extends DType>(
  x: Tensor<T>,
  ranges: SliceRange | readonly SliceRange[],
  options?: CallOptions,
): Tensor<T> {
  const call = new Call("slice", [x], options).withArguments([x, ranges]);
  const cutAxes = new Set<number>();
  let { view } = x;
  for (const [place, given] of (Array.isArray(ranges) ? ranges : [ranges]).entries()) {
    const range = checkRange(call, given);
    const axis = normaliseAxis("slice", range.axis ?? place, x.shape.length);
    if (cutAxes.has(axis)) throw call.invalid(`axis ${axis} has two ranges`);
    cutAxes.add(axis);
    view = cut(view, axis, range);
  }
  return call.alias(x, view);
}
