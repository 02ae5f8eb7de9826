// The size of a matrix's elements: whether they are finite, and the power of two that brings them near 1.

import { abs, defineKernel, launch, less, logicalNot, max, reshape, zeros } from "@samebit/core";
import type { DType, Expr, KernelBuilder, Tensor } from "@samebit/core";
import { sizesOf, type LinalgDType, type Stack } from "./arguments.js";
import { failWhere, type Subject } from "./errors.js";
import { cached } from "./kernel-cache.js";

/** Exact on every engine, which `**` need not be. The result must be normal. */
export function powerOfTwo(exponent: number): number {
  const bits = new DataView(new ArrayBuffer(8));
  bits.setUint32(0, (exponent + 1023) << 20);
  return bits.getFloat64(0);
}

/** The distance from 1 to the next number. */
export const EPSILON = { f32: powerOfTwo(-23), f64: powerOfTwo(-52) } as const;
export const LEAST_NORMAL = { f32: powerOfTwo(-126), f64: powerOfTwo(-1022) } as const;

/** The largest magnitude along an axis, which keeps a length of 1. It is NaN where the line holds one. */
export function lineMagnitudes(a: Stack, axis: 1 | 2): Stack {
  if (a.size === 0) return zeros(a.runtime, a.shape.with(axis, 1), { dtype: a.dtype });
  using magnitudes = abs(a);
  return max(magnitudes, { axis, keepDims: true });
}

export const columnMagnitudes = (a: Stack): Stack => lineMagnitudes(a, 1);

/** The largest magnitude in each matrix, as `[matrices, 1, 1]`. It is NaN where the matrix holds one. */
export function matrixMagnitudes(a: Stack): Stack {
  const [count, rows, columns] = sizesOf(a);
  using row = reshape(a, [count, 1, rows * columns]);
  return lineMagnitudes(row, 2);
}

export function notFinite(x: Stack): Tensor<"bool"> {
  return x.runtime.scope(() => logicalNot(less(abs(x), Infinity)));
}

/** A copy of `x` that fails where one of the subject's magnitudes is not finite. */
export function requireFinite<T extends DType>(x: Tensor<T>, magnitudes: Stack, subject: Subject): Tensor<T> {
  using fails = notFinite(magnitudes);
  return failWhere(x, fails, "not-finite", subject);
}

/** The largest exponent whose power of two, and the inverse of that, are both normal. */
const MAX_EXPONENT = { f64: 1022, f32: 126 } as const;

/** The power of two at or below a magnitude, held to where it and its inverse are normal. It is 1 for 0. */
export function unitOf(k: KernelBuilder, magnitude: Expr<LinalgDType>): Expr<LinalgDType> {
  const most = MAX_EXPONENT[magnitude.type];
  const held = magnitude.max(powerOfTwo(-most)).min(powerOfTwo(most));
  // A binary search of the exponent, from the least. A candidate that overflows is never taken.
  let unit = k.constant(magnitude.type, powerOfTwo(-most));
  for (let step = (most + 2) / 2, turn = 0; step >= 1; turn++) {
    const candidate = unit.mul(powerOfTwo(step));
    unit = candidate.le(held).select(candidate, unit);
    // A step of the whole range would overflow, so half of it is taken three times.
    if (turn >= 2) step /= 2;
  }
  return magnitude.eq(0).select(1, unit);
}

const unitKernel = cached((dtype: LinalgDType, workgroupSize: number) =>
  defineKernel(
    {
      name: "powers of two",
      workgroupSize,
      parameters: { magnitudes: { input: dtype }, units: { output: dtype }, count: "u32" },
    },
    (k, { magnitudes, units, count }) => {
      const at = k.globalId.x;
      k.if(at.lt(count), () => units.store(at, unitOf(k, magnitudes.load(at))));
    },
  ),
);

/** `unitOf` each magnitude. Dividing by a unit is exact, unless the quotient is subnormal. */
export function unitsOf(magnitudes: Stack): Stack {
  const { runtime, dtype, shape, size } = magnitudes;
  const units = zeros(runtime, shape, { dtype });
  const { maxWorkgroupInvocations } = runtime.device.capabilities.limits;
  launch(
    unitKernel(dtype, Math.min(64, maxWorkgroupInvocations)),
    { magnitudes, units, count: size },
    { invocations: size },
  );
  return units;
}

/** The units of the subject's magnitudes, which fail where one of those is not finite. */
export function finiteUnits(magnitudes: Stack, subject: Subject): Stack {
  using units = unitsOf(magnitudes);
  return requireFinite(units, magnitudes, subject);
}
