// What `eigh` and the singular value decomposition share: scaling, and the way from a square matrix to its spectrum.

import { divide, flip, full, less, SamebitError, where, type DType, type Tensor } from "@samebit/core";
import type { Stack } from "../arguments.js";
import { applyQ } from "../blocked/householder.js";
import type { Subject } from "../errors.js";
import { matrixMagnitudes, finiteUnits } from "../scaling.js";
import { arrange } from "./arrange.js";
import { gatherReflectors, type ReflectorRows } from "./blocks.js";
import { solveBands } from "./divide.js";
import { reduceToBands } from "./reduce.js";
import { MAX_ITERATIONS } from "./secular.js";

/**
 * `a = scaled · units`, where a unit is the power of two at or below its matrix's magnitude. Both fail if a magnitude
 * is not finite, and the kernels that follow then see zeros.
 */
export function normalise(a: Stack, subject: Subject): { scaled: Stack; units: Stack } {
  return a.runtime.scope(() => {
    const magnitudes = matrixMagnitudes(a);
    const units = finiteUnits(magnitudes, subject);
    using quotients = divide(a, units);
    return { scaled: where(less(magnitudes, Infinity), quotients, 0), units };
  });
}

/** A root's invocation has the longest loops: a few turns more than the order, in each iteration. */
export function checkOrder({ runtime }: Stack, order: number, { operation }: Subject): void {
  const { id, arithmetic } = runtime.device;
  const most = Math.floor((arithmetic.maxLoopIterations ?? Infinity) / (MAX_ITERATIONS + 2));
  if (order <= most) return;
  const problem = `${id} ends long loops early, and so takes an order of at most ${most}, not ${order}`;
  throw new SamebitError("unsupported", `${operation}: ${problem}; use another device`);
}

/** Dense square matrices, not empty, and scaled so that no square of an element can overflow. */
export interface Problem {
  readonly square: Stack;
  readonly subject: Subject;
  readonly isSymmetric: boolean;
}

export interface Spectrum {
  /** `[batch, 1, n]`. Eigenvalues rise, and singular values fall. */
  readonly values: Stack;
  /** The vectors are columns. For a symmetric matrix, both are its eigenvectors. */
  readonly right: Stack;
  readonly left: Stack;
}

/** Takes what is listed by rising value to the order of the results. */
const inOrder = <T extends DType>(rising: Tensor<T>, { isSymmetric }: Problem): Tensor<T> =>
  isSymmetric ? rising : flip(rising, 2);

export function valuesOf(problem: Problem): Stack {
  const { square, subject, isSymmetric } = problem;
  return square.runtime.scope(() => {
    const solved = solveBands(reduceToBands(square, isSymmetric).bands, !isSymmetric, false, subject);
    return inOrder(solved.values, problem);
  });
}

export function spectrumOf(problem: Problem): Spectrum {
  const { square, subject, isSymmetric } = problem;
  const { runtime, dtype, shape } = square;
  return runtime.scope(() => {
    const reduction = reduceToBands(square, isSymmetric);
    const solved = solveBands(reduction.bands, !isSymmetric, true, subject);
    const reflectBack = (reflectors: ReflectorRows, side: number): Stack =>
      runtime.scope(() => {
        using ofBands = solved.vectors[side] ?? full(runtime, shape, 1, { dtype });
        return applyQ(gatherReflectors(reflectors), ofBands);
      });

    const order = inOrder(solved.order, problem);
    const guide = reflectBack(reduction.right, 0);
    const right = arrange(guide, guide, order);
    const left = reduction.left ? arrange(reflectBack(reduction.left, 1), guide, order) : right;
    return { values: inOrder(solved.values, problem), right, left };
  });
}
