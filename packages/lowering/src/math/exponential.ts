// exp, log, their forms near zero, and tanh. No branch is taken, and no subnormal reaches a float operation whose result counts.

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
import {
  moveExponent,
  powerOfTwo,
  signOf,
  highMagnitude,
  withHigh,
  type Float,
  type Integer,
} from "./format.js";
import { nearestInteger, polynomial } from "./polynomial.js";
import type { Flag } from "./wide.js";

/** Past these, exp is zero or infinite. */
const EXP_RANGE = { f32: [-104, 89], f64: [-746, 710] } as const;
/** Below this, expm1 is −1. */
const EXPM1_LEAST = -40;
/** Beside a number of so many octaves, 1 is lost. */
const ONE_IS_LOST = 64;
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

/** x, held to about the range where exp is neither zero nor infinite. `least` is negative. */
export function clampedExponent(x: Float, least: number = EXP_RANGE[x.type][0]): Float {
  const { high } = formats[x.type];
  // As a u32 the most negative float is the greatest, and as an i32 the most positive is.
  return withHigh(x, highOf(x).min(high(least)).bitcast("i32").min(high(EXP_RANGE[x.type][1])));
}

export function exp(x: Float): Float {
  const clamped = clampedExponent(x);
  const n = nearestInteger(clamped, Math.LOG2E);
  return x.isNaN().select(x, scale(expNearZero(reduce(clamped, n.value)), n.exponent));
}

/** The bits of `exp` by a shorter sequence, for an f32 that is neither positive nor NaN. */
export function expOfNonPositive(x: Float): Float {
  const clamped = withHigh(x, highOf(x).min(formats.f32.high(EXP_RANGE.f32[0])));
  const n = nearestInteger(clamped, Math.LOG2E);
  return scaleDown(expNearZero(reduce(clamped, n.value)), n.exponent);
}

/** exp(x + low) as 2^n · (1 + r + rest), to several bits past the last place. `low` is under 2^−9. */
export function expInParts(x: Float, low?: Float): { n: Integer; r: Float; rest: Float } {
  const { ln2, fineExp } = coefficients[x.type];
  const n = nearestInteger(x, Math.LOG2E);
  const leading = n.value.fma(-ln2[0], x);
  const trailing = low ? n.value.fma(-ln2[1], low) : n.value.mul(-ln2[1]);
  const r = leading.add(trailing);
  const lost = leading.sub(r).add(trailing);
  return { n: n.exponent, r, rest: polynomial(r, fineExp).fma(r.mul(r), lost.fma(r, lost)) };
}

/** Whether x²/2 is lost beside x, so that expm1 x and log1p x round to x. */
function isNearZero(x: Float): Flag {
  return isBelow(x, 2 ** -(formats[x.type].fractionBits + 2));
}

/** As twice `(p − ½) + p·r + p·rest`, with p = 2^(n−1), since 2^n may overflow where the result does not. */
export function expm1(x: Float): Float {
  const { n, r, rest } = expInParts(clampedExponent(x, EXPM1_LEAST));
  const p = powerOfTwo(x, n.sub(1));
  const base = p.sub(0.5);
  const leading = p.fma(r, base);
  const lost = p.fma(r, base.sub(leading)).add(p.sub(base).sub(0.5));
  const half = leading.add(p.fma(rest, lost));
  return isNearZero(x).or(x.isNaN()).select(x, half.add(half));
}

/** A normal x with no sign, as 2^octaves · (1 + f), with 1 + f between √½ and √2. */
export function splitOctaves(x: Float): { octaves: Integer; f: Float } {
  const { exponentShift, high } = formats[x.type];
  const octaves = highOf(x).sub(high(Math.SQRT1_2)).bitcast("i32").shr(exponentShift);
  return { octaves, f: moveExponent(x, "sub", octaves).sub(1) };
}

/** log x, for x = 2^n · (1 + f). `low` is what n · ln 2 has beyond its leading part, with any other small term. */
function logOfParts(x: Float, n: Float, f: Float, low: Float): Float {
  const { ln2, log: series } = coefficients[x.type];
  const finite = n.fma(ln2[0], polynomial(f, series).mul(f).fma(f, low).add(f));
  return isZero(x).select(-Infinity, signOf(x).ne(0).select(NaN, isFinite(x).select(finite, x)));
}

export function log(x: Float): Float {
  const { value, exponent } = normalize(x);
  const { octaves, f } = splitOctaves(value);
  const n = octaves.add(exponent).cast(x.type);
  return logOfParts(x, n, f, n.mul(coefficients[x.type].ln2[1]));
}

/** The rounded 1 + x picks n, and f is formed from x itself, as x/2^n + (1/2^n − 1). */
export function log1p(x: Float): Float {
  const sum = x.add(1);
  const { octaves } = splitOctaves(sum);
  const scaled = moveExponent(x, "sub", octaves);
  const offset = powerOfTwo(x, octaves.min(ONE_IS_LOST).neg()).sub(1);
  const f = offset.add(scaled);
  const lost = offset.sub(f).add(scaled);
  const n = octaves.cast(x.type);
  const low = n.fma(coefficients[x.type].ln2[1], lost.sub(lost.mul(f)));
  return isNearZero(x).select(x, logOfParts(sum, n, f, low));
}

/** As e / (e + 2), with e = exp(2|x|) − 1 formed without cancellation. */
export function tanh(x: Float, divide: Divide): Float {
  const twice = clampedSize(x, TANH_LIMIT).mul(2);
  const n = nearestInteger(twice, Math.LOG2E);
  const r = reduce(twice, n.value);
  const power = powerOfTwo(x, n.exponent);
  const e = polynomial(r, coefficients[x.type].exp).fma(r.mul(r), r).fma(power, power.sub(1));
  const result = flipSign(divide(e, e.add(2)), signOf(x));
  return isBelow(x, linearLimit(x)).or(x.isNaN()).select(x, result);
}
