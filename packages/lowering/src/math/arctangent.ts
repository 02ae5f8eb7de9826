// atan2. The angle is k · π/2 ± atan q, where q is the lesser coordinate over the greater, and k is 0, 1 or 2.

import { coefficients } from "./coefficients.js";
import { linearLimit } from "./exponential.js";
import {
  bitsOf,
  flipSign,
  isBelow,
  isFinite,
  isZero,
  magnitude,
  SIGN,
  signOf,
  type Float,
} from "./format.js";
import { polynomial } from "./polynomial.js";

/** `divide` must round correctly for all operands, subnormals included. */
export function atan2(y: Float, x: Float, divide: (a: Float, b: Float) => Float): Float {
  const { halfPi, atan: series } = coefficients[x.type];
  const [height, width] = [magnitude(y), magnitude(x)];
  const isSteep = bitsOf(width).lt(bitsOf(height), "i32");
  const [lesser, greater] = [isSteep.select(width, height), isSteep.select(height, width)];
  // Two zeros lie along the x axis, and two infinities on a diagonal.
  const q = isFinite(lesser).select(divide(lesser, isZero(greater).select(1, greater)), 1);

  const isLeft = signOf(x).ne(0);
  const k = isSteep.select(1, isLeft.select(x.like(2), 0));
  const r = flipSign(q, isSteep.select(signOf(x).xor(SIGN), signOf(x)));
  const square = r.mul(r);
  const small = polynomial(square, series).fma(square.mul(r), k.mul(halfPi[1]));
  const angle = k.fma(halfPi[0], small.add(r));
  // A subnormal q counts only where it is the result.
  const isLinear = isBelow(q, linearLimit(q)).and(isSteep.or(isLeft).not());
  return greater.isNaN().select(NaN, flipSign(isLinear.select(q, angle), signOf(y)));
}
