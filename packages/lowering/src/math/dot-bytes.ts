import type { Expr } from "@samebit/kernel/internal";

/** A product's block uses each word several times, and equal expressions are one value, so its bytes are taken out once. */
export function dotBytes(a: Expr<"i32">, b: Expr<"i32">, c: Expr<"i32">): Expr<"i32"> {
  const product = (shift: number): Expr<"i32"> =>
    a
      .shr(shift)
      .and(0xff)
      .mul(b.shl(24 - shift).shr(24));
  return [0, 8, 16, 24].reduce((sum, shift) => sum.add(product(shift)), c);
}
