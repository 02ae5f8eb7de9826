import { abs, bitwiseAnd, cast, defineOperation, equal, less, log, multiply } from "@samebit/core";
import { notEqual, subtract, sum, where } from "@samebit/core";
import type { CallOptions, Tensor, TensorType } from "@samebit/core";
import { checkSquare, TYPES, unstack, type LinalgDType, type Stack } from "../arguments.js";
import { factorSquare } from "./lu.js";

export interface SlogdetResult<T extends LinalgDType> {
  /** 1 or −1, and 0 for a singular matrix. */
  readonly sign: Tensor<T>;
  /** −∞ for a singular matrix. */
  readonly logabsdet: Tensor<T>;
}

/** The determinant as `sign · exp(logabsdet)`, which holds those that would overflow. */
export const slogdet: <T extends LinalgDType>(a: Tensor<T>, options?: CallOptions) => SlogdetResult<T> =
  defineOperation({
    name: "slogdet",
    summary: "`{ sign, logabsdet }` of the determinant. A singular matrix gives 0 and −∞",
    types: TYPES,
    parameters: { a: "tensor" },
    results: ["sign", "logabsdet"],
    infer(a: TensorType) {
      const type = { dtype: a.dtype, shape: checkSquare("slogdet", "a", a).batch };
      return { sign: type, logabsdet: type };
    },
    compute(a: Stack) {
      const matrices = checkSquare("slogdet", "a", a);
      const { diagonals, pivots } = factorSquare(a, matrices);
      const logabsdet = sum(log(abs(diagonals)), { axis: 1 });
      const flips = sum(cast(notEqual(less(diagonals, 0), notEqual(pivots, 0)), "i32"), { axis: 1 });
      const isOdd = cast(bitwiseAnd(flips, 1), a.dtype);
      const sign = where(equal(logabsdet, -Infinity), 0, subtract(1, multiply(isOdd, 2)));
      return { sign: unstack(sign, matrices.batch), logabsdet: unstack(logabsdet, matrices.batch) };
    },
  });
