// exp(x − max), which is most of a softmax's time. Its argument is never positive, and whether it can be NaN
// is known for the whole line, so in f32 a shorter sequence gives the bits of the general exp.

import type { Expr } from "@samebit/kernel/internal";
import { expOfNonPositive, formats, highOf, isFinite, mayFlush, type Float } from "@samebit/lowering";

/** Flushing changes only a difference so small that its exp is 1. */
const below = (x: Expr, greatest: Expr): Expr => mayFlush(x, () => x.sub(greatest));

export const generalTerm = (x: Expr, greatest: Expr): Expr => below(x, greatest).exp();

/** For f32. A maximum that is not finite makes every term NaN, as one NaN among the general terms does the sum. */
export function shortTerm(x: Expr, greatest: Expr): Expr {
  const poison = isFinite(greatest as Float).select(highOf(greatest as Float).like(0), formats.f32.high(NaN));
  const term = mayFlush(x, () => expOfNonPositive(below(x, greatest) as Float));
  return highOf(term).or(poison).bitcast("f32");
}
