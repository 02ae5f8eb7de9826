// Rounding to whole numbers by addition, which every device gets right. Some get their own rounding wrong.

import type { Expr } from "@samebit/kernel/internal";
import { bitsOf, flipSign, formats, isBelow, signOf, highMagnitude, withHigh } from "./format.js";
import type { Float, Format, Integer } from "./format.js";
import { comparisons } from "./ordering.js";

/** Adding this to a number of either sign, under a third its size, rounds that number to an integer. */
export function roundingOffset({ fractionBits }: Format): number {
  return 1.5 * 2 ** fractionBits;
}

/** The low 32 bits of the integer in a sum with `roundingOffset`. */
export function lowBits(sum: Float): Integer {
  const format = formats[sum.type];
  const offset = sum.type === "f32" ? format.high(roundingOffset(format)) : 0;
  return bitsOf(sum).word(0).sub(offset).bitcast("i32");
}

export function roundEven(x: Float): Float {
  // From here on every float is whole, so a sum with it rounds to one.
  const offset = 2 ** formats[x.type].fractionBits;
  const rounded = withHigh(x, highMagnitude(x)).add(offset).sub(offset);
  return isBelow(x, offset).select(flipSign(rounded, signOf(x)), x);
}

export function floor(x: Float): Float {
  const nearest = roundEven(x);
  return comparisons.lt(x, nearest).select(nearest.sub(1), nearest);
}

/** An i32 or u32 as an f32. Each half converts exactly, so only their sum rounds. */
export function integerToF32(whole: Expr<"i32" | "u32">): Float {
  return whole
    .shr(16)
    .cast("f32")
    .mul(2 ** 16)
    .add(whole.and(0xffff).cast("f32"));
}
