// The two steps that every transcendental function is made of: finding a nearest multiple, and a polynomial.

import { bitsOf, formats, type Float, type Integer } from "./format.js";
import { lowBits, roundingOffset } from "./whole-numbers.js";

/** By Horner's rule, with one fma a step. The constant term comes first. */
export function polynomial(x: Float, coefficients: readonly number[]): Float {
  return coefficients.map((coefficient) => x.like(coefficient)).reduceRight((sum, next) => sum.fma(x, next));
}

/**
 * The integer nearest to `x · factor`: as a float, as the low bits of an i32, and as an `exponent` that is
 * right only in the bits which a shift to an exponent's place keeps. That one costs no operation.
 */
export function nearestInteger(
  x: Float,
  factor: number,
): { value: Float; integer: Integer; exponent: Integer } {
  const offset = roundingOffset(formats[x.type]);
  const sum = x.fma(factor, offset);
  return { value: sum.sub(offset), integer: lowBits(sum), exponent: bitsOf(sum).word(0).bitcast("i32") };
}
