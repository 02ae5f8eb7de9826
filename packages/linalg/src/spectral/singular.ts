// Brings any matrix to a square one with the same singular values, by QR of itself or of its transpose. So the work and
// memory of its decomposition grow only linearly with its longer side.

import { add, concat, matmul } from "@samebit/core";
import { sizesOf, stackOf, type Matrices, type Stack } from "../arguments.js";
import { applyQ, factorQr, type Orthogonal } from "../blocked/householder.js";
import { ALL, part, put, transposed } from "../parts.js";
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

/** `Q @ [c; 0]`. The last block acts first, and the zeros that it would meet are never stored. */
export function lengthen(q: Orthogonal, c: Stack): Stack {
  const last = q.at(-1);
  if (!last) return c;
  return c.runtime.scope(() => {
    const [, width] = sizesOf(last.t);
    const start = sizesOf(c)[1] - width;
    const [met, top] = [part(c, [start], ALL), part(last.v, [0, width], ALL)];
    const long = matmul(last.v, matmul(last.t, matmul(top, met, { transposeA: true }), { alpha: -1 }));
    put(long, 0, 0, add(part(long, [0, width], ALL), met));
    return start > 0 ? applyQ(q.slice(0, -1), concat([part(c, [0, start], ALL), long], { axis: 1 })) : long;
  });
}
