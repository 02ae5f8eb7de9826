// Finds the index that lies furthest out. Counting 0, −1, 1, −2 … as 0, 1, 2, 3 …, those in range come first.

import type { Expr } from "@samebit/kernel/internal";
import { Draft } from "../axis/draft.js";
import type { Plan, Target, View } from "../plan.js";
import { addLargestTerm } from "./first-true.js";

/** The indices are the only operand. They have one axis, which is not empty and runs forwards. */
export function planIndexCheck(indices: View, length: number, target: Target): Plan {
  const draft = new Draft(target, 1);
  const emit = (index: Expr): Expr[] => [index.shl(1).xor(index.shr(31)).bitcast("u32")];
  const slot = addLargestTerm(draft, 0, indices, { key: "index rank", emit });
  const problem = (word: number): string | undefined =>
    word < 2 * length
      ? undefined
      : `index ${(word >>> 1) ^ -(word & 1)} is out of range for an axis of length ${length}`;
  return { ...draft.finish(), indexCheck: { slot, problem } };
}
