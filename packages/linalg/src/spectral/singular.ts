// Brings any matrix to a square one with the same singular values, by QR of itself or of its transpose. So the work and
// memory of its decomposition grow only linearly with its longer side.

import { concat, zeros } from "@samebit/core";
import { sizesOf, stackOf, type Matrices, type Stack } from "../arguments.js";
import { applyQ, factorQr, type Orthogonal } from "../blocked/householder.js";
import { transposed } from "./reduce.js";
import { checkOrder, normalise, type Problem } from "./square.js";

/** The matrix, or its transpose if it is wide, is `Q @ [square; 0] · units`. */
export interface SingularProblem extends Problem {
  /** It has no blocks for a square matrix. */
  readonly q: Orthogonal;
  /** `[batch, 1, 1]` */
  readonly units: Stack;
}

export const isWide = ({ rows, columns }: Matrices): boolean => rows < columns;

/** `a` must not be empty. */
export function singularProblem(a: Stack, subject: Matrices): SingularProblem {
  const { rows, columns } = subject;
  checkOrder(a, Math.min(rows, columns), subject);
  return a.runtime.scope(() => {
    const stack = stackOf(a, subject);
    const { scaled, units } = normalise(isWide(subject) ? transposed(stack) : stack, subject);
    const { q, r } = rows === columns ? { q: [], r: scaled } : factorQr(scaled);
    return { square: r, subject, isSymmetric: false, q, units };
  });
}

/** `Q @ [c; 0]` */
export function lengthen(q: Orthogonal, c: Stack): Stack {
  const { runtime, dtype } = c;
  const [batch, order, columns] = sizesOf(c);
  const [first] = q;
  if (!first) return c;
  return runtime.scope(() => {
    const padding = zeros(runtime, [batch, sizesOf(first.v)[1] - order, columns], { dtype });
    return applyQ(q, concat([c, padding], { axis: 1 }));
  });
}
