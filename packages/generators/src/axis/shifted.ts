// Statistics of a line's distances from a shift, which is one value for the line. The formulas are a stored
// format, written out in docs/reductions.md.

import type { Expr } from "@samebit/kernel/internal";
import { computeType, type ElementType, type FloatType } from "@samebit/kernel/ir";
import { isFinite, type Arithmetic, type Float } from "@samebit/lowering";
import type { ElementProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";
import { generalTerm, hasShortTerm, shortTerm } from "./softmax-term.js";
import { mean, sumFold, type Statistic } from "./statistics.js";

/** With one of the line's elements for the shift, a constant line sums only zeros. */
export function shiftedMean(type: FloatType, count: number): Statistic {
  return { ...mean(type, count), term: { key: "distance", emit: (x, _, shift: Expr) => [x.sub(shift)] } };
}

/** The shift is the rounded mean. The distances' own sum tells what that rounding added to their squares. */
export function spread(type: FloatType, key: "variance" | "std", count: number, ddof: number): Statistic {
  return {
    term: {
      key: "distance and square",
      emit(x, _, shift: Expr) {
        const d = x.sub(shift);
        return [d, d.mul(d)];
      },
    },
    fold: sumFold(type, 2),
    finish: {
      key,
      numbers: [count, Math.max(count - ddof, 0)],
      emit(state, numbers) {
        const [sum, squares] = [pick(state, 0), pick(state, 1)];
        // Only squares that underflow can leave less than nothing.
        const corrected = squares.sub(sum.div(pick(numbers, 0)).mul(sum)).max(0);
        const variance = isFinite(squares as Float)
          .select(corrected, squares)
          .div(pick(numbers, 1));
        return key === "std" ? variance.sqrt() : variance;
      },
    },
  };
}

/** The shift is the maximum. Terms of 1 are counted apart, so that they do not absorb the small ones. */
export function shiftedLogSumExp(type: FloatType, arithmetic: Arithmetic): Statistic {
  const isShort = hasShortTerm(type, arithmetic);
  return {
    term: {
      key: isShort ? "short exp apart from ones" : "exp apart from ones",
      emit(x, _, shift: Expr) {
        const term = (isShort ? shortTerm : generalTerm)(x, shift);
        const isOne = term.eq(1);
        return [isOne.cast(type), isOne.select(0, term)];
      },
    },
    fold: sumFold(type, 2),
    finish: {
      key: "log of both",
      emit: (state) => pick(state, 0).sub(1).add(pick(state, 1)).apply("log1p"),
    },
  };
}

/** Adds a shift of that type to a shifted statistic. A shift that is not finite is the result by itself. */
export function unshiftProgram(type: ElementType, output: ElementType): ElementProgram {
  return {
    key: `unshift ${type} ${output}`,
    inputs: [computeType(type), type],
    arguments: [],
    outputs: [output],
    emit(_, { inputs }) {
      const shift = pick(inputs, 1);
      return [isFinite(shift as Float).select(shift.add(pick(inputs, 0)), shift)];
    },
  };
}
