// Repeats an elimination's exchanges of rows in another matrix. Each invocation has a column.

import { defineKernel, type Tensor } from "@samebit/core";
import { sizesOf, type LinalgDType } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "./launch.js";

const INVOCATIONS = 64;

type Swappable = LinalgDType | "i32";

const swapKernel = cached((dtype: Swappable) => {
  const arrays = { pivots: { input: "u32" }, target: { output: dtype } } as const;
  const sizes = { pivotCount: "u32", rows: "u32", columns: "u32" } as const;
  const parameters = {
    ...arrays,
    ...sizes,
    first: "u32",
    row: "u32",
    count: "u32",
    direction: "i32",
  } as const;
  return defineKernel({ name: "swap rows", workgroupSize: INVOCATIONS, parameters }, (k, given) => {
    const { pivots, target, rows, columns } = given;
    const [column, matrix] = [k.globalId.x, k.workgroupId.y];
    k.if(column.lt(columns), () => {
      k.for(given.count, (turn) => {
        const step = turn.mul(given.direction.bitcast("u32"));
        const upper = matrix.mul(rows).add(given.row).add(step).mul(columns).add(column);
        const lower = upper.add(
          pivots.load(matrix.mul(given.pivotCount).add(given.first).add(step)).mul(columns),
        );
        const [displaced, chosen] = [target.load(upper), target.load(lower)];
        target.store(lower, displaced);
        target.store(upper, chosen);
      });
    });
  });
});

export interface Swaps {
  /** The places in `pivots`. */
  readonly start: number;
  readonly end: number;
  /** The target's row for the first of them. */
  readonly row: number;
  /** Undoes the exchanges, from the last. */
  readonly reverse?: boolean;
}

export function swapRows(
  target: Tensor<Swappable>,
  pivots: Tensor<"u32">,
  { start, end, row, reverse }: Swaps,
): void {
  const [, rows, columns] = sizesOf(target);
  const count = end - start;
  if (count === 0) return;
  const skipped = reverse ? count - 1 : 0;
  const walk = { first: start + skipped, row: row + skipped, count, direction: reverse ? -1 : 1 };
  const values = { pivots, target, pivotCount: pivots.shape[1] ?? 0, rows, columns, ...walk };
  launchOnStacks(swapKernel(target.dtype), values, Math.ceil(columns / INVOCATIONS));
}
