// Reductions along one axis, or over all elements in row-major order. docs/reductions.md gives their order.

import { reductionType, type Reduction } from "@samebit/generators";
import { formatShape, normaliseAxis } from "../../graph/layout.js";
import { DTYPES, type DType } from "../../memory/host-data.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { CallOptions } from "../call.js";
import { definePrimitive, type Operation } from "../define.js";
import { asLines, denseAs } from "../lines.js";
import { FLOATS, type FloatDType } from "../types.js";

export interface ReductionOptions extends CallOptions {
  /** A negative one counts from the end. When left out, all the elements are reduced to one. */
  readonly axis?: number | undefined;
  /** The reduced axes stay, with a length of 1. */
  readonly keepDims?: boolean | undefined;
}

function defineReduction(reduction: Reduction, types: readonly DType[], summary: string): Operation {
  const takesNothing = reduction === "sum" || reduction === "mean";
  return definePrimitive({
    name: reduction,
    summary: `Along \`axis\`, or else over all elements. ${summary}`,
    types,
    parameters: { x: "tensor" },
    options: { axis: "integer", keepDims: "flag" },
    infer(call, x: Tensor, options: ReductionOptions) {
      call.checkType(x.dtype, types);
      const axis =
        options.axis === undefined ? undefined : normaliseAxis(reduction, options.axis, x.shape.length);
      const isReduced = (at: number): boolean => axis === undefined || at === axis;
      if (!takesNothing && x.shape.some((length, at) => length === 0 && isReduced(at)))
        throw call.invalid(
          `it needs at least one element, and reduces an empty axis of ${formatShape(x.shape)}`,
        );
      const shape = options.keepDims
        ? x.shape.map((length, at) => (isReduced(at) ? 1 : length))
        : x.shape.filter((_, at) => !isReduced(at));
      return {
        attributes: { axis },
        inputs: [x.memory],
        results: [{ dtype: reductionType(reduction, x.dtype), shape }],
      };
    },
    plan({ attributes: { axis }, inputs: [x], outputs: [result] }, planner) {
      if (!x || !result) return;
      const lines = asLines(planner, x, axis);
      planner.add({ kind: "reduction", reduction }, [lines], [denseAs(result, lines.view.shape.with(1, 1))]);
    },
  });
}

type SumOf<T extends DType> = T extends "i8" | "bool" ? "i32" : T extends "u8" ? "u32" : T;

interface Sum {
  /** The sum of nothing is 0. */
  <T extends FloatDType>(x: Tensor<T>, options?: ReductionOptions): Tensor<T>;
  /** Integers wrap, a sum of i8 or bool is i32, and one of u8 is u32. */
  <T extends DType>(x: Tensor<T>, options?: ReductionOptions): Tensor<SumOf<T>>;
}

type Reduce<D extends DType> = <T extends D>(x: Tensor<T>, options?: ReductionOptions) => Tensor<T>;
type Locate = (x: Tensor, options?: ReductionOptions) => Tensor<"i32">;

const EXTREME = "NaN propagates. An empty axis is refused";
const PLACE = "i32. NaN ranks first, and a tie goes to the lower index";

export const sum: Sum = defineReduction(
  "sum",
  DTYPES,
  "i8 and bool give i32, and u8 gives u32. The sum of nothing is 0",
);
/** The sum divided by the count. The mean of nothing is NaN. */
export const mean: Reduce<FloatDType> = defineReduction("mean", FLOATS, "The mean of nothing is NaN");
/** NaN propagates, and −0 is below +0. */
export const max: Reduce<DType> = defineReduction("max", DTYPES, EXTREME);
/** NaN propagates, and −0 is below +0. */
export const min: Reduce<DType> = defineReduction("min", DTYPES, EXTREME);
/** The index of the first NaN, or else of the first greatest element. With no axis it counts in row-major order. */
export const argmax: Locate = defineReduction("argmax", DTYPES, PLACE);
/** The index of the first NaN, or else of the first least element. With no axis it counts in row-major order. */
export const argmin: Locate = defineReduction("argmin", DTYPES, PLACE);
