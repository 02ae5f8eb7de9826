// pow, as exp(y · log |x|). exp magnifies the logarithm's error several hundredfold, so the logarithm is carried
// in two floats. Before the last rounding the error is under half an ulp, so a result that the type holds is exact.

import { coefficients } from "./coefficients.js";
import type { Divide } from "./division.js";
import { clampedExponent, expInParts, splitOctaves } from "./exponential.js";
import { bitsOf, flipSign, formats, highMagnitude, isBelow, isFinite, isZero } from "./format.js";
import { magnitude, normalize, scale, signOf, withHigh, type Float } from "./format.js";
import { polynomial } from "./polynomial.js";
import type { Flag } from "./wide.js";

/** A number as a float, and a far smaller correction. */
interface Pair {
  readonly high: Float;
  readonly low: Float;
}

/** Stands for the logarithm of infinity. Times any exponent that `held` gives, it is finite and past exp's range. */
const UNBOUNDED = 2 ** 80;

/** `a · b + c`, where c is the greater term, or its difference from the sum is exact. */
function addProduct(a: Float, b: Float | number, c: Float): Pair {
  const high = a.fma(b, c);
  return { high, low: a.fma(b, c.sub(high)) };
}

function product(a: Float, b: Float): Pair {
  const high = a.mul(b);
  return { high, low: a.fma(b, high.neg()) };
}

/** atanh s, for s = f / (2 + f). It is half of log(1 + f). */
function halfLog1p(f: Float, divide: Divide): Pair {
  const { third, atanh: series } = coefficients[f.type];
  const inverse = divide(f.like(1), f.add(2));
  const s = f.mul(inverse);
  const lost = s.neg().fma(f, s.fma(-2, f)).mul(inverse);

  const square = product(s, s);
  const cube = product(square.high, s);
  const factor = addProduct(square.high, polynomial(square.high, series), f.like(third[0]));
  const sum = addProduct(cube.high, factor.high, s);

  // The slope of atanh is 1 + s² + s⁴ + ….
  const moved = square.high.fma(square.high.fma(lost, lost), lost);
  const factorLow = factor.low.add(square.low.fma(series[0], third[1]));
  const cubeLow = square.low.fma(s, cube.low);
  return { high: sum.high, low: sum.low.add(cube.high.fma(factorLow, cubeLow.fma(factor.high, moved))) };
}

/** Half of log |x|. */
function halfLog(x: Float, divide: Divide): Pair {
  const { ln2 } = coefficients[x.type];
  const { value, exponent } = normalize(magnitude(x));
  const { octaves, f } = splitOctaves(value);
  const n = isZero(x).select(-UNBOUNDED, isFinite(x).select(octaves.add(exponent).cast(x.type), UNBOUNDED));
  const near = halfLog1p(f, divide);
  const whole = n.mul(ln2[0] / 2);
  const high = whole.add(near.high);
  return { high, low: n.fma(ln2[1] / 2, whole.sub(high).add(near.high)).add(near.low) };
}

/** Holds |y| between a size whose powers all round to 1, and one whose powers are all 0, 1 or infinite. */
function held(y: Float): Float {
  const { fractionBits, high } = formats[y.type];
  const limit = 2 ** (fractionBits + 13);
  return flipSign(
    withHigh(
      y,
      highMagnitude(y)
        .max(high(1 / limit))
        .min(high(limit)),
    ),
    signOf(y),
  );
}

/** `isOdd` means nothing of a y that is not whole. */
function parity(y: Float): { isWhole: Flag; isOdd: Flag } {
  // From here on every float is whole, and from twice this even.
  const wholeFrom = 2 ** formats[y.type].fractionBits;
  const size = magnitude(y);
  const offset = isBelow(y, wholeFrom).select(y.like(wholeFrom), 0);
  const sum = size.add(offset);
  return {
    isWhole: bitsOf(sum.sub(offset)).eq(bitsOf(size)),
    isOdd: bitsOf(sum)
      .word(0)
      .and(1)
      .ne(0)
      .and(isBelow(y, 2 * wholeFrom)),
  };
}

export function pow(x: Float, y: Float, divide: Divide): Float {
  const exponent = held(y);
  const twice = exponent.add(exponent);
  const logarithm = halfLog(x, divide);
  const t = product(twice, logarithm.high);
  // Past exp's range the correction may be large, and is not needed.
  const low = isBelow(t.high, 1024).select(twice.fma(logarithm.low, t.low), 0);
  const { n, r, rest } = expInParts(clampedExponent(t.high), low);
  const leading = r.add(1);
  const size = scale(leading.add(r.like(1).sub(leading).add(r).add(rest)), n);

  const { isWhole, isOdd } = parity(exponent);
  const isNegative = signOf(x).ne(0).and(isFinite(x)).and(isZero(x).not());
  const isOne = bitsOf(x).eq(bitsOf(x.like(1)));
  const invalid = x.isNaN().or(y.isNaN().and(isOne.not())).or(isNegative.and(isWhole.not()));
  return isZero(y).select(1, invalid.select(NaN, flipSign(size, isWhole.and(isOdd).select(signOf(x), 0))));
}
