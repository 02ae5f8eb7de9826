// Operations that keep subnormals on a device that flushes them. Each uses the device's own result
// wherever flushing cannot have touched it. Elsewhere a sum or a product is computed at a scale where nothing is
// subnormal, and an fma in integers.

import { flipSign, formats, highOf, isBelow, isTiny, normalize, magnitudeKey, bitsOf } from "./format.js";
import { magnitude, SIGN, signOf, highMagnitude, withHigh, ZERO_KEY, type Float } from "./format.js";
import { selectBits } from "./ordering.js";
import { selectUnlikely } from "./unlikely.js";
import { softFma } from "./soft-float.js";
import type { Flag } from "./wide.js";

/** The scale. Under it the least subnormal is normal, and so is any product that does not round to zero. */
const SCALE = { f32: 2 ** 64, f64: 2 ** 512 } as const;

/** The least normal number, scaled. Its last place is the scaled step between subnormals. */
const scaledLeastNormal = ({ type }: Float): number => 2 ** (1 - formats[type].bias) * SCALE[type];

/** Exact, for an x below 1. */
function scaleUp(x: Float): Float {
  const least = scaledLeastNormal(x);
  const offset = withHigh(x, highMagnitude(x).or(formats[x.type].high(least)));
  return isTiny(x).select(flipSign(offset.sub(least), signOf(x)), x.mul(SCALE[x.type]));
}

/** Undoes the scale of a result. `offset` is its magnitude plus the scaled least normal number, rounded once. */
function scaleDown(scaled: Float, offset: Float): Float {
  const least = scaledLeastNormal(scaled);
  const subnormal = withHigh(offset, highOf(offset).sub(formats[scaled.type].high(least)).or(signOf(scaled)));
  return selectBits(isBelow(scaled, least), subnormal, scaled.mul(1 / SCALE[scaled.type]));
}

/** Beside a term this large a subnormal is under a quarter of an ulp, and no difference is subnormal. */
function bothSmall(a: Float, b: Float): Flag {
  const { bias, fractionBits, high } = formats[a.type];
  const limit = high(2 ** (fractionBits + 4 - bias));
  const greater = highMagnitude(a).max(highMagnitude(b)).bitcast("u32");
  const nonzero = a.type === "f32" ? greater : greater.or(bitsOf(a).word(0).or(bitsOf(b).word(0)).min(1));
  // Two zeros are common, and wrap to the top.
  return nonzero.sub(1).lt(limit - 1);
}

/** Whether an operand is subnormal, or the result underflows. A zero factor is common, and never the cause. */
function productFlushed(result: Float, a: Float, b: Float, c = a): Flag {
  const { bias, high } = formats[a.type];
  const [left, right, addend] = [magnitudeKey(a), magnitudeKey(b), magnitudeKey(c)];
  const hasSubnormal = left
    .min(right)
    .min(addend)
    .lt(2 * high(2 ** (1 - bias)) - 1);
  return hasSubnormal.or(isTiny(result).and(left.max(right).ne(ZERO_KEY)));
}

/** A sum that is subnormal is exact, so it rounds as the scaled one does. */
function smallSum(a: Float, b: Float): Float {
  const sum = scaleUp(a).add(scaleUp(b));
  return scaleDown(sum, magnitude(sum).add(scaledLeastNormal(sum)));
}

/** Only the lesser factor is scaled. Where the greater is subnormal too, the product is zero anyway. */
function smallProduct(a: Float, b: Float): Float {
  const isLesser = highMagnitude(a).lt(highMagnitude(b));
  const lesser = scaleUp(magnitude(selectBits(isLesser, a, b)));
  const greater = magnitude(selectBits(isLesser, b, a));
  const product = scaleDown(lesser.mul(greater), lesser.fma(greater, scaledLeastNormal(a)));
  return flipSign(product, signOf(a).xor(signOf(b)));
}

export function add(a: Float, b: Float): Float {
  return selectUnlikely(bothSmall(a, b), a.add(b), () => smallSum(a, b));
}

export function subtract(a: Float, b: Float): Float {
  return selectUnlikely(bothSmall(a, b), a.sub(b), () => smallSum(a, negate(b)));
}

export function multiply(a: Float, b: Float): Float {
  const product = a.mul(b);
  return selectUnlikely(productFlushed(product, a, b), product, () => smallProduct(a, b));
}

export function fma(a: Float, b: Float, c: Float): Float {
  const sum = a.fma(b, c);
  return selectUnlikely(productFlushed(sum, a, b, c), sum, () => softFma(a, b, c));
}

export function negate(x: Float): Float {
  return flipSign(x, SIGN);
}

export function widenToF64(x: Float): Float {
  const lifted = normalize(magnitude(x)).value.cast("f64");
  const subnormal = flipSign(lifted.mul(2 ** -126), signOf(x));
  return isTiny(x).select(subnormal, x.cast("f64"));
}

export function narrowToF32(x: Float): Float {
  // The last place of 2^−97 is 2^−149, the step between subnormal f32.
  const steps = bitsOf(magnitude(x).add(2 ** -97)).word(0);
  return selectBits(isBelow(x, 2 ** -126), steps.or(signOf(x)).bitcast("f32"), x.cast("f32"));
}
