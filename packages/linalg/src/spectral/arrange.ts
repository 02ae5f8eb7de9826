// Puts vectors in the order of their values, and gives each its sign.

import { defineKernel, zeros, type Tensor } from "@samebit/core";
import { sizesOf, type LinalgDType, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "../kernels/launch.js";
import type { U32 } from "../kernels/team.js";

const LANES = 32;

const arrangeKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralArrange",
      workgroupSize: LANES,
      parameters: {
        vectors: { input: type },
        guide: { input: type },
        order: { input: "u32" },
        arranged: { output: type },
        n: "u32",
      },
    },
    (k, { vectors, guide, order, arranged, n }) => {
      const [column, batch] = [k.globalId.x, k.workgroupId.y];
      k.if(column.lt(n), () => {
        const source = order.load(batch.mul(n).add(column));
        const startOf = (row: U32): U32 => batch.mul(n).add(row).mul(n);
        const largest = k.variable(k.constant(type, 0));
        k.for(n, (row) => {
          const element = guide.load(startOf(row).add(source));
          largest.set(element.abs().gt(largest.get().abs()).select(element, largest.get()));
        });
        const sign = largest.get().lt(0).select(-1, k.constant(type, 1));
        // Adding +0 leaves no −0 in the result.
        k.for(n, (row) =>
          arranged.store(startOf(row).add(column), vectors.load(startOf(row).add(source)).fma(sign, 0)),
        );
      });
    },
  ),
);

/**
 * Column j of the result is column `order[j]` of the square `vectors`. It is negated if the first element of the
 * greatest magnitude is negative in that column of `guide`.
 */
export function arrange(vectors: Stack, guide: Stack, order: Tensor<"u32">): Stack {
  const { runtime, dtype, shape } = vectors;
  const [, n] = sizesOf(vectors);
  const arranged = zeros(runtime, shape, { dtype });
  launchOnStacks(arrangeKernel(dtype), { vectors, guide, order, arranged, n }, Math.ceil(n / LANES));
  return arranged;
}
