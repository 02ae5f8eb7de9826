// sin, cos and tan. |x| is written as n · π/2 + r, and n mod 4 picks a polynomial in r and a sign.

import { KernelBuilder } from "@samebit/kernel/internal";
import { coefficients, QUARTER_PI, TWO_OVER_PI } from "./coefficients.js";
import type { Divide } from "./division.js";
import { linearLimit } from "./exponential.js";
import { flipSign, formats, isBelow, isFinite, SIGN, signOf, magnitude, type Float } from "./format.js";
import { nearestInteger, polynomial } from "./polynomial.js";
import { ifAny } from "./unlikely.js";
import { pack, unpack } from "./soft-float.js";
import type { Word } from "./wide.js";

interface Reduced {
  readonly r: Float;
  readonly quadrant: Word;
}

/** Three floats' worth of π/2 serve below this. */
const NEAR_LIMIT = { f32: 2 ** 20, f64: 2 ** 40 } as const;

/**
 * Payne and Hanek's reduction: multiplies by just those bits of 2/π that reach the product's fraction
 * and its last two whole places. Three times the format's width outlasts the worst cancellation.
 */
function reduceFar(a: Float): Reduced {
  const format = formats[a.type];
  const { words, bias, fractionBits } = format;
  const { significand, exponent } = unpack(a);
  const length = 3 * words;
  // A word of zeros leads the table, for the exponents whose window starts before the point.
  const tableLength = Math.ceil((bias - fractionBits + 30) / 32) + length;
  const digits = TWO_OVER_PI.value >> BigInt(TWO_OVER_PI.bits - 32 * (tableLength - 1));
  const start = exponent.sub(bias + fractionBits - 30).max(0);
  const window = significand.like(digits, tableLength).shl(start.bitcast("u32"));
  const turns = significand.mul(window.slice(tableLength - length, length), length);

  const fraction = turns.shift(2);
  const size = fraction.negatedIf(fraction.isNegative());
  const zeros = size.leadingZeros();
  const leading = size.shl(zeros).slice(length - words, words);
  const quarterPi = leading.like(QUARTER_PI.value >> BigInt(QUARTER_PI.bits - 32 * words));
  const product = leading.mul(quarterPi, 2 * words).slice(words, words);
  const carried = product.top.shr(31);
  const r = pack(format, fraction.top.and(SIGN), {
    significand: product.shrSticky(carried),
    exponent: carried
      .sub(zeros)
      .add(bias - 1)
      .bitcast("i32"),
  });
  return { r, quadrant: turns.top.add(2 ** 29).shr(30) };
}

function reduce(x: Float): Reduced {
  const k = new KernelBuilder(x.emitter);
  const a = magnitude(x);
  const n = nearestInteger(a, 2 / Math.PI);
  const near = coefficients[x.type].halfPi.reduce((rest: Float, part) => n.value.fma(-part, rest), a);
  const [r, quadrant] = [k.variable(near), k.variable(n.integer.bitcast("u32"))];
  const isFar = isBelow(x, NEAR_LIMIT[x.type]).not();
  ifAny(isFar, () => {
    const far = reduceFar(a);
    r.set(isFar.select(isFinite(x).select(far.r, NaN), near));
    quadrant.set(isFar.select(far.quadrant, quadrant.get()));
  });
  return { r: r.get(), quadrant: quadrant.get() };
}

function nearZero(r: Float): { sine: Float; cosine: Float } {
  const series = coefficients[r.type];
  const square = r.mul(r);
  return {
    sine: polynomial(square, series.sin).fma(square.mul(r), r),
    cosine: polynomial(square, [1, -0.5, ...series.cos]),
  };
}

/** sin(quadrant · π/2 + r). */
function evaluate(r: Float, quadrant: Word): Float {
  const { sine, cosine } = nearZero(r);
  return flipSign(quadrant.and(1).eq(0).select(sine, cosine), quadrant.and(2).shl(30));
}

export function sin(x: Float): Float {
  const { r, quadrant } = reduce(x);
  return isBelow(x, linearLimit(x)).select(x, flipSign(evaluate(r, quadrant), signOf(x)));
}

export function cos(x: Float): Float {
  const { r, quadrant } = reduce(x);
  return evaluate(r, quadrant.add(1));
}

/** sin r / cos r, or in an odd quadrant −cos r / sin r. */
export function tan(x: Float, divide: Divide): Float {
  const { r, quadrant } = reduce(x);
  const { sine, cosine } = nearZero(magnitude(r));
  const isEven = quadrant.and(1).eq(0);
  const size = divide(isEven.select(sine, cosine), isEven.select(cosine, sine));
  const sign = signOf(x).xor(signOf(r)).xor(quadrant.shl(31));
  return isBelow(x, linearLimit(x)).select(x, flipSign(size, sign));
}
