// The inputs of the golden cases. A change here changes digests.

import type { DType, FloatDType, Runtime, Tensor } from "@samebit/core";
import { computeType } from "@samebit/kernel/ir";
import { elementCount } from "@samebit/generators";
import { Random, times } from "../random.js";
import { edges, ordinary } from "../values.js";

export function fromNumbers<T extends DType>(
  runtime: Runtime,
  dtype: T,
  shape: readonly number[],
  values: number[],
): Tensor<T> {
  const fitted = dtype === "i8" ? Int8Array.from(values) : dtype === "u8" ? Uint8Array.from(values) : values;
  return runtime.tensor(dtype === "bool" ? values.map(Boolean) : fitted, shape, { dtype });
}

/** Finite values of moderate size. */
export function moderate<T extends DType>(
  runtime: Runtime,
  dtype: T,
  shape: readonly number[],
  seed = 1,
): Tensor<T> {
  const random = new Random(seed);
  return fromNumbers(
    runtime,
    dtype,
    shape,
    times(elementCount(shape), () => ordinary(computeType(dtype), random)),
  );
}

/** Moderate values times 2^exponent, which brings them, or their products, among the subnormals. */
export function scaled<T extends FloatDType>(
  runtime: Runtime,
  dtype: T,
  shape: readonly number[],
  exponent: number,
  seed = 1,
): Tensor<T> {
  const random = new Random(seed);
  // A power of two by halving, since engines differ on `**`.
  const factor = times(-exponent, () => 0.5).reduce((product, half) => product * half, 1);
  const values = times(elementCount(shape), () => ordinary(computeType(dtype), random) * factor);
  return fromNumbers(runtime, dtype, shape, values);
}

export const EDGY_LENGTH = 128;

/** The edges of the type in order, then more of them as the seed picks, then ordinary values. */
export function edgy<T extends DType>(runtime: Runtime, dtype: T, seed: number): Tensor<T> {
  const [random, type] = [new Random(seed), computeType(dtype)];
  const draw = (at: number): number => {
    if (at >= 96) return ordinary(type, random);
    return edges[type][at] ?? random.pick(edges[type]);
  };
  return fromNumbers(runtime, dtype, [EDGY_LENGTH], times(EDGY_LENGTH, draw));
}
