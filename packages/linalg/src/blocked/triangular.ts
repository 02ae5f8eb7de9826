// Triangular systems, by halves: solve for one, take its product from the other's right side, and solve for that.

import { zeros } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { SUBSTITUTE_ORDER, substituteColumns, type Corner, type Triangle } from "../kernels/substitute.js";
import { ALL, minusProduct, part } from "../parts.js";

/** Writes the `x` of `a @ x = b`. The other triangle of `a` is not used. */
export function solveInto(a: Stack, b: Stack, to: Corner, form: Triangle): void {
  const [, order, columns] = sizesOf(b);
  if (b.size === 0) return;
  if (order <= SUBSTITUTE_ORDER) {
    substituteColumns(a, b, to, form);
    return;
  }
  const middle = Math.ceil(order / (2 * SUBSTITUTE_ORDER)) * SUBSTITUTE_ORDER;
  const [top, bottom] = [[0, middle] as const, [middle, order] as const];
  const [first, second] = form.lower ? [top, bottom] : [bottom, top];
  a.runtime.scope(() => {
    solveInto(part(a, first, first), part(b, first, ALL), { ...to, row: to.row + first[0] }, form);
    const solved = part(to.target, [to.row + first[0], to.row + first[1]], [to.column, to.column + columns]);
    const rest = minusProduct(part(b, second, ALL), part(a, second, first), solved);
    solveInto(part(a, second, second), rest, { ...to, row: to.row + second[0] }, form);
  });
}

export function solveTriangles(a: Stack, b: Stack, form: Triangle): Stack {
  const target = zeros(b.runtime, b.shape, { dtype: b.dtype });
  solveInto(a, b, { target, row: 0, column: 0 }, form);
  return target;
}
