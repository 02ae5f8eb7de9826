// The Cholesky factor of a small block on the diagonal. An invocation has a row of L, which is a column of its
// transpose. They work on the transpose, so that neighbours read neighbouring elements.

import { defineKernel, zeros } from "@samebit/core";
import { sizesOf, type LinalgDType, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "./launch.js";
import { SUBSTITUTE_ORDER } from "./substitute.js";
import type { U32 } from "./team.js";

const choleskyKernel = cached((dtype: LinalgDType) => {
  const arrays = { panel: { input: dtype }, upper: { output: dtype }, target: { output: dtype } };
  const parameters = { ...arrays, height: "u32", order: "u32", stride: "u32", corner: "u32" } as const;
  return defineKernel({ name: "cholesky block", workgroupSize: SUBSTITUTE_ORDER, parameters }, (k, given) => {
    const { panel, upper, target, height, order, stride, corner } = given;
    const [i, matrix] = [k.localId.x, k.workgroupId.y];
    const upperAt = (row: U32, column: U32): U32 => matrix.mul(order).add(row).mul(order).add(column);
    const rests = k.shared("rests", dtype, SUBSTITUTE_ORDER);
    k.for(order, (j) => {
      const isBelow = i.ge(j).and(i.lt(order));
      k.if(isBelow, () => {
        const rest = k.variable(panel.load(matrix.mul(height).add(i).mul(order).add(j)));
        k.for(j, (at) =>
          rest.set(
            upper
              .load(upperAt(at, j))
              .neg()
              .fma(upper.load(upperAt(at, i)), rest.get()),
          ),
        );
        rests.store(i, rest.get());
      });
      k.barrier({ buffers: true });
      k.if(isBelow, () => {
        const root = rests.load(j).sqrt();
        const value = i.eq(j).select(root, rests.load(i).div(root));
        upper.store(upperAt(j, i), value);
        target.store(matrix.mul(stride).add(corner).add(i).mul(stride).add(corner).add(j), value);
      });
      k.barrier({ buffers: true });
    });
  });
});

/**
 * Factors the square at the top of a panel, from its lower triangle. Writes L into the square `target`, from row
 * and column `corner`, and gives its transpose. A pivot that is not positive leaves zero or NaN on the diagonal.
 */
export function choleskyBlock(panel: Stack, target: Stack, corner: number): Stack {
  const [count, height, order] = sizesOf(panel);
  const upper = zeros(panel.runtime, [count, order, order], { dtype: panel.dtype });
  const [, stride] = sizesOf(target);
  launchOnStacks(choleskyKernel(panel.dtype), { panel, upper, target, height, order, stride, corner });
  return upper;
}
