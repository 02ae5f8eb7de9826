// A number to a power.

import type { Expr } from "@samebit/kernel/internal";
import { isFloat } from "@samebit/kernel/ir";
import { bitsOf, type Float } from "@samebit/lowering";

/** After so many squarings, an even number is 0 modulo 2³², and an odd one is 1 modulo 2¹⁶. */
const SQUARINGS = 14;

/** Modulo 2³², by squaring. A negative exponent gives the quotient rounded toward zero, or 0 for a base of 0. */
function integerPower(base: Expr, exponent: Expr): Expr {
  let [result, square] = [base.like(1), base];
  for (let bit = 0; bit < SQUARINGS; bit++) {
    const isSet = exponent.and(1 << bit).ne(0);
    result = isSet.select(result.mul(square), result);
    square = square.mul(square);
  }
  // (1 + d)^n is 1 + n·d, where d² vanishes.
  const rest = exponent.shr(SQUARINGS);
  const wrapped = result.mul(square.eq(0).and(rest.ne(0)).select(0, square.sub(1).mul(rest).add(1)));
  return base.type === "u32" ? wrapped : exponent.lt(0).and(base.abs().ne(1)).select(0, wrapped);
}

/** An exponent of 2 gives the bits of the product, so a caller that knows the exponent can multiply instead. */
export function power(base: Expr, exponent: Expr): Expr {
  if (!isFloat(base.type)) return integerPower(base, exponent);
  const isSquare = bitsOf(exponent as Float).eq(bitsOf(exponent.like(2) as Float));
  const factor = isSquare.select(base, 0);
  return isSquare.select(factor.mul(factor), base.apply("pow", [exponent]));
}
