// Comparisons by bits: they see subnormals on a device that flushes, and NaN under a compiler that ignores it.

import { bitsOf, fromBits, highOf, isZero, type Float } from "./format.js";
import type { Flag } from "./wide.js";

/** Whether a is below b, with −0 below +0. Of equal negative numbers it holds too. */
function precedes(a: Float, b: Float): Flag {
  const bothNegative = highOf(a).and(highOf(b)).bitcast("i32").lt(0);
  return bitsOf(a).lt(bitsOf(b), "i32").xor(bothNegative);
}

const unordered = (a: Float, b: Float): Flag => a.isNaN().or(b.isNaN());
const tied = (a: Float, b: Float): Flag =>
  bitsOf(a)
    .eq(bitsOf(b))
    .or(isZero(a).and(isZero(b)));
const equal = (a: Float, b: Float): Flag => tied(a, b).and(unordered(a, b).not());

export const comparisons = {
  eq: equal,
  ne: (a: Float, b: Float): Flag => equal(a, b).not(),
  lt: (a: Float, b: Float): Flag => precedes(a, b).and(tied(a, b).or(unordered(a, b)).not()),
  le: (a: Float, b: Float): Flag => precedes(a, b).or(tied(a, b)).and(unordered(a, b).not()),
} as const;

/** A select that no compiler can turn into a float operation. */
export function selectBits(condition: Flag, ifTrue: Float, ifFalse: Float): Float {
  return fromBits(bitsOf(ifFalse).unless(condition, bitsOf(ifTrue)));
}

export function minimum(a: Float, b: Float): Float {
  return selectBits(unordered(a, b), a.like(NaN), selectBits(precedes(a, b), a, b));
}

export function maximum(a: Float, b: Float): Float {
  return selectBits(unordered(a, b), a.like(NaN), selectBits(precedes(a, b), b, a));
}
