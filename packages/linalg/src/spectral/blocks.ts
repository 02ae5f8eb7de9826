// Gathers single reflectors into blocks, which products can apply.

import { defineKernel, matmul, slice, zeros } from "@samebit/core";
import { sizesOf, type LinalgDType, type Stack } from "../arguments.js";
import type { Orthogonal } from "../blocked/householder.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "../kernels/launch.js";
import { blocksOf, part, transposed } from "../parts.js";

/** Larger blocks are hardly faster, and lose orthogonality where the reflectors are nearly parallel. */
const BLOCK_REFLECTORS = 64;
const LANES = 32;

/** Reflector i is `I − taus[i]·v·vᵀ`, where v is row i of `vectors`. Those are upper triangular, with a diagonal of ones. */
export interface ReflectorRows {
  readonly vectors: Stack;
  readonly taus: Stack;
}

/** Each invocation makes one row of T, from the vectors' products with each other. T is stored transposed. */
const triangleKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralTriangle",
      workgroupSize: LANES,
      parameters: { overlaps: { input: type }, taus: { input: type }, t: { output: type }, order: "u32" },
    },
    (k, { overlaps, taus, t, order }) => {
      const [row, top] = [k.globalId.x, k.workgroupId.y.mul(order)];
      k.if(row.lt(order), () =>
        k.for(order, (column) => {
          const sum = k.variable(k.constant(type, 0));
          const start = top.add(column).mul(order);
          k.for(column, (at) =>
            sum.set(t.load(top.add(at).mul(order).add(row)).fma(overlaps.load(start.add(at)), sum.get())),
          );
          t.store(
            start.add(row),
            row
              .eq(column)
              .select(1, sum.get().neg())
              .mul(taus.load(top.add(column))),
          );
        }),
      );
    },
  ),
);

export function gatherReflectors({ vectors, taus }: ReflectorRows): Orthogonal {
  const { runtime, dtype } = vectors;
  const [batch, count] = sizesOf(vectors);
  return blocksOf(count, BLOCK_REFLECTORS).map(([start, end]) =>
    runtime.scope(() => {
      const [rows, order] = [part(vectors, [start, end], [start]), end - start];
      const overlaps = matmul(rows, rows, { transposeB: true });
      const t = zeros(runtime, [batch, order, order], { dtype });
      const values = { overlaps, taus: slice(taus, { axis: 1, start, end }), t, order };
      launchOnStacks(triangleKernel(dtype), values, Math.ceil(order / LANES));
      return { v: transposed(rows), t: transposed(t) };
    }),
  );
}
