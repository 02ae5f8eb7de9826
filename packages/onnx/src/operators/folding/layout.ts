// Rearranges known values.

import { HOST_ARRAYS, type Known } from "../../values/value.js";
import { stridesOf } from "../axes.js";
import { foldedCount } from "./scalars.js";

/** The elements of `x` at these places in its row-major order. */
export function picked(
  { type, data }: Known,
  shape: readonly number[],
  placeOf: (index: number) => number,
): Known {
  const result = new HOST_ARRAYS[type](foldedCount(shape));
  for (let index = 0; index < result.length; index++) result[index] = data[placeOf(index)] as number | bigint;
  return { type, shape, data: result };
}

/** A copy of a view of `x`. */
export function strided(x: Known, shape: readonly number[], strides: readonly number[], offset = 0): Known {
  return picked(x, shape, (index) => {
    let [place, rest] = [offset, index];
    for (let axis = shape.length - 1; rest > 0; axis--) {
      const length = shape[axis] ?? 1;
      place += (rest % length) * (strides[axis] ?? 0);
      rest = Math.floor(rest / length);
    }
    return place;
  });
}

export const reshaped = ({ type, data }: Known, shape: readonly number[]): Known => ({ type, shape, data });

export function transposed(x: Known, axes: readonly number[]): Known {
  const strides = stridesOf(x.shape);
  return strided(
    x,
    axes.map((axis) => x.shape[axis] ?? 0),
    axes.map((axis) => strides[axis] ?? 0),
  );
}

/** `x` must broadcast to the shape. */
export function broadcast(x: Known, shape: readonly number[]): Known {
  const own = stridesOf(x.shape).map((stride, axis) => (x.shape[axis] === 1 ? 0 : stride));
  return strided(
    x,
    shape,
    shape.map((_, axis) => own[axis - shape.length + own.length] ?? 0),
  );
}
