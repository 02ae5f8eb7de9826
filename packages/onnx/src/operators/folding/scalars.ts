// Elements on the host. A float is a number, and every other type is a bigint, so that no integer is ever rounded.

import type { FloatDType } from "@samebit/core";
import { OnnxError } from "../../errors.js";
import { elementCount, formatShape, HOST_ARRAYS, type ElementType, type Known } from "../../values/value.js";
import { isFloat } from "../types.js";

export type Scalar = number | bigint;

const MAX_FOLDED_ELEMENTS = 1 << 20;

/** The size of a tensor that a fold is about to make. */
export function foldedCount(shape: readonly number[]): number {
  const count = elementCount(shape);
  if (count <= MAX_FOLDED_ELEMENTS) return count;
  throw new OnnxError(
    "too-large",
    `its result of ${formatShape(shape)} is needed on the host, which computes at most ${MAX_FOLDED_ELEMENTS} elements`,
  );
}

/** A float whose last place is the spacing of the type's values just above 1, its least normal value, and its greatest. */
const HALVES = {
  f16: { shifter: 0x400_0000_0000, leastNormal: 6.103515625e-5, greatest: 65504 },
  bf16: { shifter: 0x2000_0000_0000, leastNormal: 1.1754943508222875e-38, greatest: 3.3895313892515355e38 },
};

const bits = new DataView(new ArrayBuffer(8));

/** The greatest power of two that is at most a normal, positive `x`. */
function binade(x: number): number {
  bits.setFloat64(0, x);
  bits.setUint32(0, bits.getUint32(0) & 0x7ff00000);
  bits.setUint32(4, 0);
  return bits.getFloat64(0);
}

/** One rounding, to nearest even. */
export function roundTo(type: FloatDType, x: number): number {
  if (type === "f64") return x;
  if (type === "f32") return Math.fround(x);
  const { shifter, leastNormal, greatest } = HALVES[type];
  const size = Math.min(Math.abs(x), 2 * greatest);
  // Adding it pushes out the digits that the type lacks.
  const shift = binade(Math.max(size, leastNormal)) * shifter;
  const rounded = size + shift - shift;
  return Math.sign(x) * (rounded > greatest ? Infinity : rounded);
}

/** Rounds as a device does after each step, before it narrows the result. */
export const roundStep = (type: ElementType, x: number): number => (type === "f64" ? x : Math.fround(x));

export function scalarsOf({ type, data }: Known): ArrayLike<Scalar> {
  if (type === "i64" || isFloat(type)) return data;
  return Array.from(data as Int32Array, (x) => BigInt(type === "bool" ? x !== 0 : x));
}

/** Floats are rounded to the type, and integers wrap. */
export function fromScalars(
  type: ElementType,
  shape: readonly number[],
  scalarAt: (index: number) => Scalar,
): Known {
  const data = new HOST_ARRAYS[type](foldedCount(shape));
  for (let index = 0; index < data.length; index++) {
    const scalar = scalarAt(index);
    if (isFloat(type)) data[index] = roundTo(type, scalar as number);
    else data[index] = type === "i64" ? scalar : Number(BigInt.asIntN(32, scalar as bigint));
  }
  return { type, shape, data };
}

/** The least and the greatest value of each type that is not a float. */
export const INTEGER_RANGES = {
  i64: [-(1n << 63n), (1n << 63n) - 1n],
  i32: [-(1n << 31n), (1n << 31n) - 1n],
  u32: [0n, (1n << 32n) - 1n],
  i8: [-128n, 127n],
  u8: [0n, 255n],
  bool: [0n, 1n],
} as const;
