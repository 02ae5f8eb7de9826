// exp, log and tanh. No branch is taken, and no subnormal reaches a float operation whose result counts.

import { coefficients } from "./coefficients.js";
import type { Divide } from "./division.js";
import {
  flipSign,
  formats,
  highOf,
  isBelow,
  isFinite,
  isZero,
  normalize,
  scale,
  scaleDown,
} from "./format.js";
import { signOf, highMagnitude, withHigh, type Float } from "./format.js";
import { nearestInteger, polynomial } from "./polynomial.js";

/** Past these, exp is zero or infinite. */
const EXP_RANGE = { f32: [-104, 89], f64: [-746, 710] } as const;
/** Past this, tanh is 1. */
const TANH_LIMIT = 20;

/** |x|, held to about `limit`. A NaN gives the limit. */
export function clampedSize(x: Float, limit: number): Float {
  return withHigh(x, highMagnitude(x).min(formats[x.type].high(limit)));
}

/** Below this, x² is lost beside 1, so tanh x and sin x round to x. */
export function linearLimit(x: Float): number {
  return x.type === "f32" ? 2 ** -12 : 2 ** -27;
}

/** `x − n · ln 2`. The first product is exact. */
function reduce(x: Float, n: Float): Float {
  const [leading, rest] = coefficients[x.type].ln2;
  return n.fma(-rest, n.fma(-leading, x));
}

/** exp (sign · r), for |r| up to ln 2 / 2. Rounding is symmetric, so the sign gives the bits that negating r would. */
export function expNearZero(r: Float, sign: 1 | -1 = 1): Float {
  return polynomial(
    r,
    [1, 1, ...coefficients[r.type].exp].map((coefficient, power) => coefficient * sign ** power),
  );
}

export function exp(x: Float): Float {
  const { high } = formats[x.type];
  const [least, most] = EXP_RANGE[x.type];
  // As a u32 the most negative float is the greatest, and as an i32 the most positive is.
  const clamped = withHigh(x, highOf(x).min(high(least)).bitcast("i32").min(high(most)));
  const n = nearestInteger(clamped, Math.LOG2E);
  return x.isNaN().select(x, scale(expNearZero(reduce(clamped, n.value)), n.exponent));
}

/** The bits of `exp` by a shorter sequence, for an f32 that is neither positive nor NaN. */
export function expOfNonPositive(x: Float): Float {
  const clamped = withHigh(x, highOf(x).min(formats.f32.high(EXP_RANGE.f32[0])));
  const n = nearestInteger(clamped, Math.LOG2E);
  return scaleDown(expNearZero(reduce(clamped, n.value)), n.exponent);
}

/** With x = 2^n · (1 + f), and 1 + f between √½ and √2. */
export function log(x: Float): Float {
  const { exponentShift, high } = formats[x.type];
  const { ln2, log: series } = coefficients[x.type];
  const { value, exponent } = normalize(x);
  const octaves = highOf(value).sub(high(Math.SQRT1_2)).bitcast("i32").shr(exponentShift);
  const f = withHigh(value, highOf(value).bitcast("i32").sub(octaves.shl(exponentShift))).sub(1);
  const n = octaves.add(exponent).cast(x.type);
  const small = polynomial(f, series).mul(f).fma(f, n.mul(ln2[1]));
  const finite = n.fma(ln2[0], small.add(f));
  return isZero(x).select(-Infinity, signOf(x).ne(0).select(NaN, isFinite(x).select(finite, x)));
}

/** As e / (e + 2), with e = exp(2|x|) − 1 formed without cancellation. */
export function tanh(x: Float, divide: Divide): Float {
  const { exponentShift, bias } = formats[x.type];
  const twice = clampedSize(x, TANH_LIMIT).mul(2);
  const n = nearestInteger(twice, Math.LOG2E);
  const r = reduce(twice, n.value);
  const power = withHigh(x.like(0), n.exponent.add(bias).shl(exponentShift));
  const e = polynomial(r, coefficients[x.type].exp).fma(r.mul(r), r).fma(power, power.sub(1));
  const result = flipSign(divide(e, e.add(2)), signOf(x));
  return isBelow(x, linearLimit(x)).or(x.isNaN()).select(x, result);
}
