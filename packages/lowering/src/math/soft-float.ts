// Floats taken apart and put together in integers, which no compiler or rounding mode can alter.

import { bitsOf, formats, fromBits, isFinite, isZero, SIGN, signOf, highMagnitude } from "./format.js";
import type { Float, Format, Integer } from "./format.js";
import { Wide, type Flag, type Word } from "./wide.js";

/** A magnitude, as `significand · 2^(exponent − bias)` with the binary point at an agreed bit. */
export interface Parts {
  readonly significand: Wide;
  readonly exponent: Integer;
}

/** The point is above the fraction's bits. A subnormal has the exponent 1, and no leading one. */
export function unpack(x: Float): Parts {
  const { exponentShift } = formats[x.type];
  const exponent = highMagnitude(x).shr(exponentShift).max(1);
  const top = highMagnitude(x).sub(exponent.sub(1).shl(exponentShift));
  return { significand: bitsOf(x).withTop(top.bitcast("u32")), exponent };
}

/** Like `unpack`, but a subnormal gets its leading one, and an exponent below 1. */
export function unpackNormalized(x: Float): Parts {
  const { significand, exponent } = unpack(x);
  const count = significand.leadingZeros().sub(31 - formats[x.type].exponentShift);
  return { significand: significand.shl(count), exponent: exponent.sub(count.bitcast("i32")) };
}

/** The bits kept below a significand's last place when its leading one is the second bit from the top. */
export function guardBits({ words, fractionBits }: Format): number {
  return 32 * words - 2 - fractionBits;
}

/** Rounds to nearest even. The significand has `guardBits`, and lacks its leading one only at exponent 1. */
export function pack(format: Format, sign: Word, { significand, exponent }: Parts): Float {
  const guard = guardBits(format);
  const odd = significand.word(0).shr(guard).and(1);
  const rounded = significand.add(new Wide([odd.add(2 ** (guard - 1) - 1)])).shift(-guard);
  // The leading one adds 1 to the exponent, and a carry out of the fraction adds another.
  const top = rounded.top.add(exponent.sub(1).shl(format.exponentShift).bitcast("u32"));
  const bits = rounded.withTop(top).unless(exponent.gt(2 * format.bias), infinity(format, rounded));
  return fromBits(bits.withTop(bits.top.or(sign)));
}

function infinity(format: Format, like: Wide): Wide {
  return like.like(0n).withTop(like.top.like(format.high(Infinity)));
}

/** Zero or infinity, with a sign. */
export function zeroOrInfinity(format: Format, sign: Word, infinite: Flag): Float {
  const top = infinite.select(sign.or(format.high(Infinity)), sign);
  return fromBits(new Wide([top]).slice(1 - format.words, format.words));
}

/**
 * `a · b + c`, rounded once. The sum is formed at twice the format's width. A term loses bits there only
 * when it is so much the smaller that no cancellation can bring them up to the rounding place.
 */
export function softFma(a: Float, b: Float, c: Float): Float {
  const format = formats[a.type];
  const { words, bias } = format;
  const guard = guardBits(format);
  const [left, right, addend] = [unpack(a), unpack(b), unpack(c)];
  const [productSign, addendSign] = [signOf(a).xor(signOf(b)), signOf(c)];
  const opposed = productSign.ne(addendSign);
  const productIsZero = isZero(a).or(isZero(b));

  // Both terms have their point four bits from the top, which leaves room for a carry and a sign.
  const product = left.significand.shift(guard).mul(right.significand.shift(guard), 2 * words);
  const term = addend.significand.shift(guard - 2).slice(-words, 2 * words);
  const productExponent = productIsZero.select(0, left.exponent.add(right.exponent).sub(bias));
  const exponent = productExponent.max(addend.exponent);
  const termLeads = productExponent.lt(addend.exponent);
  const distance = exponent.sub(productExponent.min(addend.exponent)).bitcast("u32");
  const lesser = term.unless(termLeads, product).shrSticky(distance);
  const sum = product.unless(termLeads, term).add(lesser.negatedIf(opposed));

  const magnitude = sum.negatedIf(sum.isNegative());
  const vanishes = magnitude.isZero();
  const sign = termLeads.select(addendSign, productSign).xor(sum.top.and(SIGN));
  const count = magnitude.leadingZeros().sub(1).min(exponent.add(1).bitcast("u32"));
  const normalized = magnitude.shl(count);
  const finite = pack(format, vanishes.select(productSign.and(addendSign), sign), {
    significand: normalized.slice(words, words).sticky(normalized.slice(0, words).any()),
    exponent: vanishes.select(1, exponent.add(2).sub(count.bitcast("i32"))),
  });

  const productIsInfinite = isFinite(a).and(isFinite(b)).not();
  const infinite = productIsInfinite.or(isFinite(c).not());
  const undefinedResult = productIsInfinite.and(productIsZero.or(opposed.and(isFinite(c).not())));
  const invalid = a.isNaN().or(b.isNaN()).or(c.isNaN()).or(undefinedResult);
  const unbounded = zeroOrInfinity(format, productIsInfinite.select(productSign, addendSign), infinite);
  return invalid.select(NaN, infinite.select(unbounded, finite));
}
