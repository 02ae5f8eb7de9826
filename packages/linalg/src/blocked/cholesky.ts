// Cholesky's factorisation, a block of columns at a time. Each first loses its product with all the earlier ones.

import { zeros } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { choleskyBlock } from "../kernels/cholesky-block.js";
import { SUBSTITUTE_ORDER, substituteRows } from "../kernels/substitute.js";
import { ALL, eachBlock, minusProduct, part } from "../parts.js";

/** L, from the lower triangle of `a`. A pivot that is not positive leaves zero or NaN on the diagonal. */
export function factorCholesky(a: Stack): Stack {
  const [, order] = sizesOf(a);
  const l = zeros(a.runtime, a.shape, { dtype: a.dtype });
  eachBlock(a, order, SUBSTITUTE_ORDER, (start, end) => {
    const [earlier, own] = [[0, start] as const, [start, end] as const];
    const given = part(a, [start], own);
    const panel =
      start > 0 ? minusProduct(given, part(l, [start], earlier), part(l, own, earlier), true) : given;
    const upper = choleskyBlock(panel, l, start);
    substituteRows(upper, part(panel, [end - start], ALL), { target: l, row: end, column: start });
  });
  return l;
}
