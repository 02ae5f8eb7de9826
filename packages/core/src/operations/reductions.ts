// Reductions along one axis, or over all elements in row-major order. docs/reductions.md gives their order.

import { planReduction, reductionType, type Reduction } from "@samebit/generators";
import type { DType } from "../tensor/host-data.js";
import { formatShape, normaliseAxis } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";
import { checkFloats, withLines } from "./lines.js";
import type { FloatDType } from "./operator.js";

export interface ReductionOptions extends CallOptions {
  /** A negative one counts from the end. When left out, all the elements are reduced to one. */
  readonly axis?: number | undefined;
  /** The reduced axes stay, with a length of 1. */
  readonly keepDims?: boolean | undefined;
}

type SumOf<T extends DType> = T extends "i8" | "bool" ? "i32" : T;

function reduce<R extends DType>(reduction: Reduction, x: Tensor, options: ReductionOptions = {}): Tensor<R> {
  const call = new Call(reduction, [x], options);
  if (reduction === "mean") checkFloats(call, x);
  const axis =
    options.axis === undefined ? undefined : normaliseAxis(reduction, options.axis, x.shape.length);
  const isReduced = (at: number): boolean => axis === undefined || at === axis;
  if (
    reduction !== "sum" &&
    reduction !== "mean" &&
    x.shape.some((length, at) => length === 0 && isReduced(at))
  ) {
    throw call.invalid(`it needs at least one element, and reduces an empty axis of ${formatShape(x.shape)}`);
  }
  const shape = x.shape.flatMap((length, at) => (!isReduced(at) ? [length] : options.keepDims ? [1] : []));
  return withLines(call, x, axis, (operand, lines) => {
    const result = call.result(reductionType(reduction, x.dtype) as R, shape);
    const key = `${reduction} ${axis ?? "all"}`;
    call.plan({ key, plan: (target) => planReduction(reduction, lines, target) }, [operand], [result]);
    return result;
  });
}

/** The sum of nothing is 0. */
export function sum<T extends FloatDType>(x: Tensor<T>, options?: ReductionOptions): Tensor<T>;
/** Integers wrap, and a sum of i8 or bool is i32. */
export function sum<T extends DType>(x: Tensor<T>, options?: ReductionOptions): Tensor<SumOf<T>>;
export function sum(x: Tensor, options?: ReductionOptions): Tensor {
  return reduce("sum", x, options);
}

/** The sum divided by the count. The mean of nothing is NaN. */
export function mean<T extends FloatDType>(x: Tensor<T>, options?: ReductionOptions): Tensor<T> {
  return reduce("mean", x, options);
}

/** NaN propagates, and −0 is below +0. */
export function max<T extends DType>(x: Tensor<T>, options?: ReductionOptions): Tensor<T> {
  return reduce("max", x, options);
}

/** NaN propagates, and −0 is below +0. */
export function min<T extends DType>(x: Tensor<T>, options?: ReductionOptions): Tensor<T> {
  return reduce("min", x, options);
}

/** The index of the first NaN, or else of the first greatest element. With no axis it counts in row-major order. */
export function argmax(x: Tensor, options?: ReductionOptions): Tensor<"i32"> {
  return reduce("argmax", x, options);
}

/** The index of the first NaN, or else of the first least element. With no axis it counts in row-major order. */
export function argmin(x: Tensor, options?: ReductionOptions): Tensor<"i32"> {
  return reduce("argmin", x, options);
}
