// exp(x − max), which is most of a softmax's time. Its argument is never positive, and whether it can be NaN
// is known for the whole line, so in f32 a shorter sequence gives the bits of the general exp.

import type { Expr } from "@samebit/kernel/internal";
import { expOfNonPositive, formats, highOf, isFinite, mayFlush, type Float } from "@samebit/lowering";
import { pick } from "../lists.js";
import type { Term } from "./statistics.js";

/** Flushing changes only a difference so small that its exp is 1. */
const below = (x: Expr, greatest: Expr): Expr => mayFlush(x, () => x.sub(greatest));

/** The first known statistic is the line's maximum. */
export const generalTerm: Term = { key: "exp", emit: (x, known) => [below(x, pick(known, 0)).exp()] };

/** For f32. A maximum that is not finite makes every term NaN, as one NaN among the general terms does the sum. */
export const shortTerm: Term = {
  key: "short exp",
  emit(x, known): Expr[] {
    const greatest = pick(known, 0) as Float;
    const poison = isFinite(greatest).select(highOf(greatest).like(0), formats.f32.high(NaN));
    const term = mayFlush(x, () => expOfNonPositive(below(x, greatest) as Float));
    return [highOf(term).or(poison).bitcast("f32")];
  },
};
