// exp(x − max), which is most of a softmax's time. Its argument is never positive, and whether it can be NaN
// is known for the whole line, so in f32 a shorter sequence gives the bits of the general exp.

import type { Expr } from "@samebit/kernel/internal";
import type { FloatType } from "@samebit/kernel/ir";
import { expOfNonPositive, isFinite, mayFlush, type Arithmetic, type Float } from "@samebit/lowering";

/** Flushing changes only a difference so small that its exp is 1. */
const below = (x: Expr, greatest: Expr): Expr => mayFlush(x, () => x.sub(greatest));

export const generalTerm = (x: Expr, greatest: Expr): Expr => below(x, greatest).exp();

/** For f32. It is meaningless where the maximum is not finite. */
export function shortTerm(x: Expr, greatest: Expr): Expr {
  return mayFlush(x, () => expOfNonPositive(below(x, greatest) as Float));
}

/** Where arithmetic is emulated, lowering makes less code of the general exp. */
export const hasShortTerm = (type: FloatType, { fusedFma }: Arithmetic): boolean =>
  type === "f32" && fusedFma;

/** Corrects what a line computes from its short terms. With a maximum that is not finite, a general term is NaN. */
export function afterShortTerms(result: Expr, greatest: Expr): Expr {
  return isFinite(greatest as Float).select(result, NaN);
}
