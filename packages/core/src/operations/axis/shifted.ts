// Reductions that take two passes: one finds a value for each line, and the other measures from it. The scheduler
// fuses them where a line fits one launch. docs/reductions.md gives their roundings.

import { unshiftProgram } from "@samebit/generators";
import { computeType } from "@samebit/kernel/ir";
import type { Operand, Planner } from "../../graph/graph.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Operation } from "../define.js";
import { denseAs } from "../lines.js";
import { FLOATS, type FloatDType } from "../types.js";
import { defineReduction, type ReductionArguments, type VarianceOptions } from "./define-reduction.js";
import type { Reduce } from "./reductions.js";

/** A measure of how far elements lie from their mean. */
export type Spread = <T extends FloatDType>(
  x: Tensor<T>,
  ...rest: ReductionArguments<VarianceOptions>
) => Tensor<T>;

function unshift(planner: Planner, shifted: Operand, shift: Operand, into: Operand): void {
  const program = unshiftProgram(shift.view.type, into.view.type);
  planner.add({ kind: "element", program }, [shifted, shift], [denseAs(into, shift.view.shape)]);
}

function defineSpread(name: "variance" | "std", summary: string): Operation {
  return defineReduction({
    name,
    summary,
    types: FLOATS,
    options: { ddof: "number" },
    empty: NaN,
    reduction: name,
    plan({ firsts, reduce }, result, planner, ddof) {
      const mean = planner.temporary(computeType(firsts.view.type), firsts.view.shape);
      unshift(planner, reduce("shiftedMean", { shift: firsts }), firsts, mean);
      reduce(name, { shift: mean, ddof, into: result });
    },
  });
}

/** The sum of squared distances from the mean, divided by the count less `ddof`. A constant line gives exactly 0. */
export const variance: Spread = defineSpread(
  "variance",
  "It divides by the count less `ddof` (0). A constant line gives 0",
);
/** The square root of `variance`. */
export const std: Spread = defineSpread("std", "The square root of `variance`");

/** `log(sum(exp(x)))`, without its overflow. An empty line, or one of only −∞, gives −∞. */
export const logSumExp: Reduce<FloatDType> = defineReduction({
  name: "logSumExp",
  summary: "`log(sum(exp(x)))`, without its overflow. An empty line gives −∞",
  types: FLOATS,
  empty: -Infinity,
  reduction: "max",
  plan({ reduce }, result, planner) {
    const greatest = reduce("max");
    unshift(planner, reduce("shiftedLogSumExp", { shift: greatest }), greatest, result);
  },
});
