// pow, as exp(y · log |x|). exp magnifies the logarithm's error several hundredfold, so the logarithm is carried
// in two floats. Before the last rounding the error is under half an ulp, so a result that the type holds is exact.

import { coefficients } from "./coefficients.js";
import type { Divide } from "./division.js";
import { clampedExponent, expInParts, splitOctaves } from "./exponential.js";
import { bitsOf, flipSign, formats, highMagnitude, highOf, isBelow, isFinite, isZero } from "./format.js";
import { magnitude, moveExponent, normalize, scale, signOf, withHigh, type Float } from "./format.js";
import { polynomial } from "./polynomial.js";
import { selectUnlikely } from "./unlikely.js";
import type { Flag } from "./wide.js";

/** A number as a float, and a far smaller correction. */
interface Pair {
  readonly high: Float;
  readonly low: Float;
}

/** Below this size, exp is a normal number. */
const NORMAL_RANGE = { f32: 87, f64: 708 } as const;

/** `a · b + c`, where c is the greater term, or its difference from the sum is exact. */
function addProduct(a: Float, b: Float, c: Float): Pair {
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

/** Half of log |x|. It is finite even where x is zero or not finite. */
function halfLog(x: Float, divide: Divide): Pair {
  const { ln2 } = coefficients[x.type];
  const { value, exponent } = normalize(magnitude(x));
  const { octaves, f } = splitOctaves(value);
  const n = octaves.add(exponent).cast(x.type);
  const near = halfLog1p(f, divide);
  const whole = n.mul(ln2[0] / 2);
  const high = whole.add(near.high);
  return { high, low: n.fma(ln2[1] / 2, whole.sub(high).add(near.high)).add(near.low) };
}

/** Holds |y| between a size whose powers all round to 1, and one whose powers are all 0, 1 or infinite. */
function held(y: Float): Float {
  const { fractionBits, high } = formats[y.type];
  const limit = 2 ** (fractionBits + 13);
  const [least, most] = [high(1 / limit), high(limit)];
  return flipSign(withHigh(y, highMagnitude(y).max(least).min(most)), signOf(y));
}

/** `isOdd` means nothing of a y that is not whole. */
function parity(y: Float): { isWhole: Flag; isOdd: Flag } {
  // From here on every float is whole, and from twice this even.
  const wholeFrom = 2 ** formats[y.type].fractionBits;
  const size = magnitude(y);
  const offset = isBelow(y, wholeFrom).select(y.like(wholeFrom), 0);
  const sum = size.add(offset);
  const endsInOne = bitsOf(sum).word(0).and(1).ne(0);
  return {
    isWhole: bitsOf(sum.sub(offset)).eq(bitsOf(size)),
    isOdd: endsInOne.and(isBelow(y, 2 * wholeFrom)),
  };
}

const infinityOrZero = (like: Float, isInfinite: Flag): Float => isInfinite.select(like.like(Infinity), 0);

/** C's special cases, for any x and y. `size` is the power of |x|, where x is finite and not zero. */
function withSpecialCases(x: Float, y: Float, size: Float): Float {
  const { isWhole, isOdd } = parity(held(y));
  const isOrdinary = isFinite(x).and(isZero(x).not());
  const limit = infinityOrZero(x, isZero(x).xor(signOf(y).eq(0)));
  const signed = flipSign(isOrdinary.select(size, limit), isWhole.and(isOdd).select(signOf(x), 0));
  const isComplex = isOrdinary.and(signOf(x).ne(0)).and(isWhole.not());
  const isOne = isZero(y).or(bitsOf(x).eq(bitsOf(x.like(1))));
  return isOne.select(1, x.isNaN().or(y.isNaN()).or(isComplex).select(NaN, signed));
}

export function pow(x: Float, y: Float, divide: Divide): Float {
  const exponent = held(y);
  const twice = exponent.add(exponent);
  const logarithm = halfLog(x, divide);
  const t = product(twice, logarithm.high);
  const { n, r, rest } = expInParts(t.high, twice.fma(logarithm.low, t.low));
  const leading = r.add(1);
  const fraction = leading.add(r.like(1).sub(leading).add(r).add(rest));

  // As a u32, a high word of zero wraps to the top, where those of negative numbers are.
  const greater = highOf(x).sub(1).max(highMagnitude(y).bitcast("u32"));
  const isUsual = greater.lt(formats[x.type].high(Infinity) - 1).and(isBelow(t.high, NORMAL_RANGE[x.type]));
  return selectUnlikely(isUsual.not(), moveExponent(fraction, "add", n), () => {
    const isInRange = highOf(clampedExponent(t.high)).eq(highOf(t.high));
    return withSpecialCases(
      x,
      y,
      isInRange.select(scale(fraction, n), infinityOrZero(x, signOf(t.high).eq(0))),
    );
  });
}
