// Repeats an elimination's exchanges of rows in another matrix. Each invocation has columns of its own.

import { defineKernel, type Tensor } from "@samebit/core";
import { sizesOf, type LinalgDType } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "./launch.js";
import { teamOf, type Team, type U32 } from "./team.js";

/** A processor's workgroup exchanges long runs of each row, which its caches can fetch ahead. */
const SERIAL_COLUMNS = 1024;

type Swappable = LinalgDType | "i32";

const widthOf = ({ size }: Team): number => (size === 1 ? SERIAL_COLUMNS : size);

const swapKernel = cached((team: Team, dtype: Swappable) => {
  const { size, lanes } = team;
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
  return defineKernel({ name: "swap rows", workgroupSize: size, parameters }, (k, given) => {
    const { pivots, target, rows, columns } = given;
    const matrix = k.workgroupId.y;
    const start = k.workgroupId.x.mul(widthOf(team)).add(k.localId.x);
    const end = start.add(widthOf(team) / size).min(columns);
    k.for(given.count, (turn) => {
      const step = turn.mul(given.direction.bitcast("u32"));
      const upper = matrix.mul(rows).add(given.row).add(step).mul(columns);
      const lower = upper.add(
        pivots.load(matrix.mul(given.pivotCount).add(given.first).add(step)).mul(columns),
      );
      function swap(column: U32): void {
        const count = lanes > 1 ? end.sub(column) : undefined;
        const displaced = target.load(upper.add(column), { lanes, count });
        const chosen = target.load(lower.add(column), { lanes, count });
        target.store(lower.add(column), displaced, { count });
        target.store(upper.add(column), chosen, { count });
      }
      if (size === 1) k.for({ start, end, step: lanes }, swap);
      else k.if(start.lt(end), () => swap(start));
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
  const team = teamOf({ runtime: target.runtime, dtype: target.dtype === "i32" ? "f32" : target.dtype });
  launchOnStacks(swapKernel(team, target.dtype), values, Math.ceil(columns / widthOf(team)));
}
