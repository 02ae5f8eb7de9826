// Correctly rounded division and square root. Floats give an estimate, which need only be close; the
// remainder, which is exact in integers, then settles the last bit. Neither needs fma or subnormals.

import { bitsOf, flipSign, formats, fromBits, highOf, isBelow, isFinite, isZero } from "./format.js";
import { signOf, highMagnitude, withHigh, type Float, type Format } from "./format.js";
import { lowBits, roundingOffset } from "./whole-numbers.js";
import { selectUnlikely } from "./unlikely.js";
import { zeroOrInfinity, guardBits, pack, unpack, unpackNormalized } from "./soft-float.js";
import { Wide, type Flag } from "./wide.js";

/** A correctly rounded quotient of operands that the caller knows to be far from both ends of the range. */
export type Divide = (a: Float, b: Float) => Float;

/** Newton's steps that take an error of 5% below the last place. */
const NEWTON_STEPS = { f32: 3, f64: 4 } as const;

/** A float's bits are nearly its logarithm, so this is within 5.1% of x^−1, or 3.5% of x^−½. */
function seed(x: Float, root: 1 | 2): Float {
  const { bias, exponentShift } = formats[x.type];
  const origin = Math.round((bias - 0.05) * (1 + 1 / root) * 2 ** exponentShift);
  const high = highOf(x);
  return withHigh(x.like(0), high.like(origin).sub(high.shr(root - 1)));
}

function refine(
  start: Float,
  step: (estimate: Float) => Float,
  steps: number = NEWTON_STEPS[start.type],
): Float {
  return Array.from({ length: steps }).reduce<Float>(step, start);
}

/** A normalized significand as a float in [1, 2), or in [2, 4) where `doubled`. */
function asFloat(format: Format, significand: Wide, doubled?: Flag): Float {
  const top = significand.top.add(format.high(0.5));
  return fromBits(significand.withTop(doubled?.select(top.add(1 << format.exponentShift), top) ?? top));
}

/**
 * The significand, with guard bits, of the value in [1, 2) that `estimate` is within a few ulp of.
 * Candidates count halves of the last place. `residual` is zero at the true value, and falls by
 * 2^fractionBits / `slope` for each; it is small enough that its low words are all of it.
 */
function correctLastBits(estimate: Float, slope: Float, residual: (candidate: Wide) => Wide): Wide {
  const format = formats[estimate.type];
  // In [4, 8) the fraction's bits hold the estimate, even if it has strayed outside [1, 2).
  const offset = bitsOf(estimate.add(4));
  const first = offset.withTop(offset.top.sub(format.high(4))).shift(3);
  const error = residual(first).top.bitcast("i32").cast(format.type);
  const step = lowBits(error.mul(slope.mul(2 ** -format.exponentShift)).add(roundingOffset(format)));
  const nearest = first.add(new Wide([step.bitcast("u32"), step.shr(31).bitcast("u32")]));
  const rest = residual(nearest);
  const floor = nearest.sub(new Wide([rest.top.shr(31)]));
  return floor.shift(guardBits(format) - 1).sticky(rest.any());
}

/** For every pair of operands, with no branch. */
export function divide(a: Float, b: Float): Float {
  const format = formats[a.type];
  const [above, below] = [unpackNormalized(a), unpackNormalized(b)];
  const doubled = above.significand.lt(below.significand);
  const dividend = above.significand.unless(doubled, above.significand.shift(1));
  const divisor = asFloat(format, below.significand);
  const inverse = refine(seed(divisor, 1), (y) => y.mul(y.like(2).sub(divisor.mul(y))));
  const quotient = correctLastBits(
    asFloat(format, above.significand, doubled).mul(inverse),
    inverse,
    (candidate) => dividend.shift(format.fractionBits + 1).sub(candidate.mul(below.significand)),
  );

  const exponent = above.exponent.sub(below.exponent).add(format.bias).sub(doubled.cast("i32"));
  const sign = signOf(a).xor(signOf(b));
  const finite = pack(format, sign, {
    significand: quotient.shrSticky(exponent.max(1).sub(exponent).bitcast("u32")),
    exponent: exponent.max(1),
  });
  const infinite = isFinite(a).not().or(isZero(b));
  const zero = isFinite(b).not().or(isZero(a));
  const invalid = a.isNaN().or(b.isNaN()).or(infinite.and(zero));
  return invalid.select(NaN, infinite.or(zero).select(zeroOrInfinity(format, sign, infinite), finite));
}

/** The correctly rounded 1/b of a positive f32 of moderate size. It needs a fused fma. */
export function reciprocal(b: Float): Float {
  const step = (y: Float): Float => b.neg().fma(y, 1).fma(y, y);
  const inverse = refine(seed(b, 1), step, NEWTON_STEPS.f32 + 1);
  // Newton's step stalls one place short for a significand of all ones, and for no other.
  const allOnes = unpack(b).significand.top.add(1).shr(24);
  return withHigh(inverse, highOf(inverse).or(allOnes));
}

/**
 * A `Divide` for f32 with no sign, where fma is fused. By Markstein's theorem, one correction by the
 * correctly rounded reciprocal takes a quotient that is within an ulp to the correctly rounded one.
 */
export function divideModerate(a: Float, b: Float): Float {
  const inverse = reciprocal(b);
  return refine(a.mul(inverse), (q) => b.neg().fma(q, a).fma(inverse, q), 2);
}

/** `divide` for f32, quicker where fma is fused. */
export function divideWithFma(a: Float, b: Float): Float {
  const within = (x: Float, limit: number): Flag => isBelow(x, limit).and(isBelow(x, 1 / limit).not());
  // Within these bounds the quotient is normal, and so is any remainder that is not zero.
  const moderate = within(b, 2 ** 46).and(within(a, 2 ** 78).or(isZero(a)));
  const quotient = divideModerate(withHigh(a, highMagnitude(a)), withHigh(b, highMagnitude(b)));
  return selectUnlikely(moderate.not(), flipSign(quotient, signOf(a).xor(signOf(b))), () => divide(a, b));
}

export function squareRoot(x: Float): Float {
  const format = formats[x.type];
  const { significand, exponent } = unpackNormalized(x);
  const twiceExponent = exponent.add(format.bias);
  const doubled = twiceExponent.and(1).ne(0);
  const square = significand.unless(doubled, significand.shift(1));
  const value = asFloat(format, significand, doubled);
  const half = value.mul(0.5);
  const inverse = refine(seed(value, 2), (y) => y.mul(y.like(1.5).sub(half.mul(y).mul(y))));
  const root = correctLastBits(value.mul(inverse), inverse.mul(0.25), (candidate) =>
    square.shift(format.fractionBits + 2).sub(candidate.mul(candidate)),
  );
  const finite = pack(format, highOf(x).like(0), { significand: root, exponent: twiceExponent.shr(1) });
  return isZero(x).select(x, signOf(x).ne(0).select(NaN, isFinite(x).select(finite, x)));
}
