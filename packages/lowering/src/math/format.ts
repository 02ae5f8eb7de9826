// f32 and f64 as bits, described alike so that each algorithm is written once. The high word of either
// holds the sign, the exponent and the top of the fraction, and is all that most tests need.

import { Expr } from "@samebit/kernel/internal";
import { bitsOfF32, wordsOfF64, type FloatType } from "@samebit/kernel/ir";
import { Wide, type Flag, type Word } from "./wide.js";

export type Float = Expr<FloatType>;
export type Integer = Expr<"i32">;

export interface Format {
  readonly type: FloatType;
  readonly words: number;
  readonly fractionBits: number;
  /** The place of the exponent in the high word. */
  readonly exponentShift: number;
  readonly bias: number;
  /** The high word of a number. */
  readonly high: (value: number) => number;
}

export const formats: Readonly<Record<FloatType, Format>> = {
  f32: { type: "f32", words: 1, fractionBits: 23, exponentShift: 23, bias: 127, high: bitsOfF32 },
  f64: {
    type: "f64",
    words: 2,
    fractionBits: 52,
    exponentShift: 20,
    bias: 1023,
    high: (value) => wordsOfF64(value)[1],
  },
};

export const SIGN = 0x80000000;

export function bitsOf(x: Float): Wide {
  const { emitter, lanes } = x;
  const known = emitter.constantOf(x.value);
  if (known === undefined) {
    return new Wide(x.type === "f32" ? [x.bitcast("u32")] : [x.apply("lowWord"), x.apply("highWord")]);
  }
  const words = x.type === "f32" ? [bitsOfF32(known)] : wordsOfF64(known);
  return new Wide(words.map((word) => new Expr(emitter, emitter.constant(word, { scalar: "u32", lanes }))));
}

/** One word makes an f32, and two an f64. */
export function fromBits(bits: Wide): Float {
  return bits.words.length === 1 ? bits.top.bitcast("f32") : bits.word(0).apply("fromWords", [bits.top]);
}

export function highOf(x: Float): Word {
  return bitsOf(x).top;
}

export function withHigh(x: Float, high: Word | Integer): Float {
  return fromBits(bitsOf(x).withTop(high.bitcast("u32")));
}

export function signOf(x: Float): Word {
  return highOf(x).and(SIGN);
}

/** The high word without its sign. It orders magnitudes, and as an i32 it compares in one step everywhere. */
export function highMagnitude(x: Float): Integer {
  return highOf(x)
    .and(SIGN - 1)
    .bitcast("i32");
}

export function magnitude(x: Float): Float {
  return withHigh(x, highMagnitude(x));
}

/** A normal 2^exponent, of the type of `like`. */
export function powerOfTwo(like: Float, exponent: Integer): Float {
  const { bias, exponentShift } = formats[like.type];
  return withHigh(like.like(0), exponent.add(bias).shl(exponentShift));
}

/** Multiplies or divides by 2^octaves, where both x and the result are normal. */
export function moveExponent(x: Float, operation: "add" | "sub", octaves: Integer): Float {
  return withHigh(x, highOf(x).bitcast("i32")[operation](octaves.shl(formats[x.type].exponentShift)));
}

export function flipSign(x: Float, sign: Word | number): Float {
  return withHigh(x, highOf(x).xor(sign));
}

/** Whether |x| is under `limit`, whose low word must be zero. A NaN is not. */
export function isBelow(x: Float, limit: number): Flag {
  return highMagnitude(x).lt(formats[x.type].high(limit));
}

export function isFinite(x: Float): Flag {
  return isBelow(x, Infinity);
}

export function isZero(x: Float): Flag {
  return bitsOf(x).withTop(highMagnitude(x).bitcast("u32")).isZero();
}

/** Zero or subnormal. */
export function isTiny(x: Float): Flag {
  return isBelow(x, 2 ** (1 - formats[x.type].bias));
}

export const ZERO_KEY = 2 ** 32 - 1;

/** Orders magnitudes, with zeros last. Its top bits are the biased exponent, or one less for a power of two. */
export function magnitudeKey(x: Float): Word {
  const bits = bitsOf(x);
  const doubled = bits.top.shl(1);
  return (x.type === "f64" ? doubled.or(bits.word(0).min(1)) : doubled).sub(1);
}

/** An x with no sign as `value · 2^exponent`, where `value` is never subnormal. */
export function normalize(x: Float): { value: Float; exponent: Integer } {
  const { bias, high } = formats[x.type];
  const tiny = isTiny(x);
  const value = tiny.select(withHigh(x, highOf(x).or(high(1))).sub(1), x);
  return { value, exponent: tiny.select(highMagnitude(x).like(1 - bias), 0) };
}

/**
 * `x · 2^exponent` for a positive x, rounded once, with no subnormal operand or result in any float
 * operation. The result is under 2^(bias+2), and at least 2^(2−2·bias) unless it undoes `normalize`.
 */
export function scale(x: Float, exponent: Integer): Float {
  const { bias, exponentShift, high } = formats[x.type];
  const scaled = highOf(x).bitcast("i32").add(exponent.shl(exponentShift));
  const leastNormal = 1 << exponentShift;
  // Adding 1 rounds a fraction of the least normal number at the place where subnormals end.
  const rounded = withHigh(x, scaled.min(leastNormal).add((bias - 1) << exponentShift)).add(1);
  if (x.type === "f32") {
    // A normal result rounds to 2 above, and so adds nothing here.
    const shortfall = highOf(rounded).sub(high(2)).bitcast("i32");
    return withHigh(x, scaled.max(leastNormal).min(high(Infinity)).add(shortfall));
  }
  const normal = scaled.lt(high(Infinity)).select(withHigh(x, scaled), Infinity);
  return scaled.lt(leastNormal).select(withHigh(rounded, highOf(rounded).sub(high(1))), normal);
}

/** The bits of `scale`, by a shorter sequence in f32, for a result under 4. */
export function scaleDown(x: Float, exponent: Integer): Float {
  if (x.type === "f64") return scale(x, exponent);
  const { bias, exponentShift, high } = formats.f32;
  const normal = highOf(x).bitcast("i32").add(exponent.shl(exponentShift));
  // Adding 1 rounds where subnormals end. Of the two forms, the one that is out of its range is the smaller.
  const rounded = withHigh(x, normal.add((bias - 1) << exponentShift)).add(1);
  return withHigh(x, normal.max(highOf(rounded).bitcast("i32").sub(high(1))));
}
