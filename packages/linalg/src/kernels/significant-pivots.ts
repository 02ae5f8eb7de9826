// Elimination seldom leaves a singular matrix a pivot of exactly zero, least of all with `fma`. So each pivot is
// measured against the products that were taken from it, which scale with its own row and column.

import { defineKernel, zeros } from "@samebit/core";
import { sizesOf, type LinalgDType, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { EPSILON } from "../scaling.js";
import { launchOnStacks } from "./launch.js";
import type { U32 } from "./team.js";

const LANES = 16;

const pivotsKernel = cached((dtype: LinalgDType) => {
  const parameters = { packed: { input: dtype }, diagonals: { output: dtype }, order: "u32" } as const;
  return defineKernel({ name: "significant pivots", workgroupSize: LANES, parameters }, (k, given) => {
    const { packed, diagonals, order } = given;
    const [j, top] = [k.globalId.x, k.workgroupId.y.mul(order)];
    const indexOf = (row: U32, column: U32): U32 => top.add(row).mul(order).add(column);
    k.if(j.lt(order), () => {
      const noise = k.variable(k.constant(dtype, 0));
      // Neighbours take the same turns, so that a processor can run them as a vector.
      k.for(k.workgroupId.x.add(1).mul(LANES).min(order), (at) => {
        const product = packed.load(indexOf(j, at)).mul(packed.load(indexOf(at, j)));
        noise.set(noise.get().add(at.lt(j).select(product.abs().mul(EPSILON[dtype]), 0)));
      });
      const pivot = packed.load(indexOf(j, j));
      diagonals.store(top.add(j), pivot.abs().lt(noise.get()).select(0, pivot));
    });
  });
});

/** U's diagonals as `[matrices, order]`, with 0 for a pivot that rounding alone could have left. */
export function significantPivots(packed: Stack): Stack {
  const { runtime, dtype } = packed;
  const [count, order] = sizesOf(packed);
  const diagonals = zeros(runtime, [count, order], { dtype });
  launchOnStacks(pivotsKernel(dtype), { packed, diagonals, order }, Math.ceil(order / LANES));
  return diagonals;
}
