// Divide and conquer, for a symmetric tridiagonal matrix or an upper bidiagonal one. It starts from single columns, and
// merges all the nodes of a level at once.

import { matmul, notEqual, reshape, slice, zeros, type Tensor } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { failWhere, type Subject } from "../errors.js";
import { launchOnStacks } from "../kernels/launch.js";
import { teamOf } from "../kernels/team.js";
import { ALL, part } from "../parts.js";
import { deflateKernel, leavesKernel, orderKernel } from "./deflate.js";
import { exactZKernel, MAX_ITERATIONS, mixingKernel, rootsKernel } from "./secular.js";
import { INDEX_FIELDS, REAL_FIELDS, TREE_LANES } from "./tree.js";

export interface BandSpectrum {
  /** `[batch, 1, n]`, rising. */
  readonly values: Stack;
  /** `[batch, 1, n]`: the column of `vectors` that belongs to each value. */
  readonly order: Tensor<"u32">;
  /** `[batch, n, n]`: the right vectors, and then any left ones. It is empty if n is 1, since nothing is merged. */
  readonly vectors: readonly Stack[];
}

/** `bands` is `[batch, n, 2]`: each diagonal entry, and the one to its right. A bidiagonal's last must not be negative. */
export function solveBands(
  bands: Stack,
  isSingular: boolean,
  withVectors: boolean,
  subject: Subject,
): BandSpectrum {
  const { runtime, dtype } = bands;
  const [batch, n] = sizesOf(bands);
  const reals = zeros(runtime, [batch, REAL_FIELDS.length, n], { dtype });
  const indices = zeros(runtime, [batch, INDEX_FIELDS.length, n], { dtype: "u32" });
  const unconverged = zeros(runtime, [batch], { dtype: "u32" });
  const root = { reals, indices, n, depth: 0, isSingular: Number(isSingular) };
  const groupsFor = (invocations: number): number => Math.ceil(invocations / TREE_LANES);
  launchOnStacks(leavesKernel(dtype), { ...root, bands }, groupsFor(n));

  // Nodes take different paths through the deflation, so a processor gains nothing from running them as a vector.
  const together = teamOf(bands).size;
  const sides = withVectors && isSingular ? 2 : 1;
  const vectors: Stack[] = [];
  // The leaves are at a depth of ⌈log₂ n⌉.
  for (let depth = 31 - Math.clz32(n - 1); depth >= 0; depth--) {
    const [level, nodes] = [{ ...root, depth }, 1 << depth];
    const capacity = Math.ceil(n / nodes);
    const [half, across] = [Math.ceil(capacity / 2), nodes * groupsFor(capacity)];
    launchOnStacks(orderKernel(dtype), level, across);
    launchOnStacks(deflateKernel(dtype, together), { ...level, bands }, Math.ceil(nodes / together));
    launchOnStacks(rootsKernel(dtype), { ...level, unconverged, iterations: MAX_ITERATIONS }, across);
    launchOnStacks(exactZKernel(dtype), level, across);
    for (let side = 0; side < sides; side++) {
      using mixing = zeros(runtime, [batch, withVectors ? 2 * nodes * half * capacity : 1], { dtype });
      launchOnStacks(
        mixingKernel(dtype),
        { ...level, mixing, isStored: Number(withVectors), isLeft: side },
        across,
      );
      if (!withVectors) continue;
      using children = vectors[side];
      vectors[side] = runtime.scope(() => {
        const halves = reshape(mixing, [2 * batch * nodes, half, capacity]);
        const merged = children ? matmul(children, halves) : halves;
        return part(reshape(merged, [batch * nodes, 2 * half, capacity]), [0, capacity], ALL);
      });
    }
  }
  // The values and their order both come from this copy, so one error spoils every result.
  const checked = failWhere(reals, notEqual(unconverged, 0), "no-convergence", subject);
  launchOnStacks(orderKernel(dtype), { ...root, reals: checked }, groupsFor(n));
  return {
    values: slice(checked, { axis: 1, start: REAL_FIELDS.indexOf("sorted"), length: 1 }),
    order: slice(indices, { axis: 1, start: INDEX_FIELDS.indexOf("order"), length: 1 }),
    vectors,
  };
}
