import { linesOf, planTopK } from "@samebit/generators";
import { normaliseAxis } from "../../graph/layout.js";
import { DTYPES, type DType } from "../../memory/host-data.js";
import type { Tensor } from "../../tensor/tensor.js";
import { definePrimitive } from "../define.js";
import { asLines, type AxisOptions } from "../lines.js";

export interface TopKResult<T extends DType> {
  readonly values: Tensor<T>;
  /** Where each value lies on the axis. */
  readonly indices: Tensor<"i32">;
}

/** The k greatest elements along an axis, greatest first. NaN ranks first, and a tie goes to the lower index. */
export const topK: <T extends DType>(x: Tensor<T>, k: number, options?: AxisOptions) => TopKResult<T> =
  definePrimitive({
    name: "topK",
    summary: "`{ values, indices }` along `axis` (−1), greatest first, ranked as `argmax` ranks",
    types: DTYPES,
    parameters: { x: "tensor", k: "length" },
    options: { axis: "integer" },
    results: ["values", "indices"],
    infer(call, x: Tensor, k: number, options: AxisOptions) {
      const axis = normaliseAxis(call.name, options.axis ?? -1, x.shape.length);
      const length = x.shape[axis] ?? 0;
      if (k > length)
        throw call.invalid(`k must be a whole number from 0 to the axis's length of ${length}, and is ${k}`);
      const shape = x.shape.with(axis, k);
      const results = [x.dtype, "i32" as const].map((dtype) => ({ dtype, shape }));
      return { attributes: { axis, k }, inputs: [x.memory], results };
    },
    plan({ attributes: { axis, k }, inputs: [x], outputs }, planner) {
      const source = x && asLines(planner, x, axis);
      const lines = source && linesOf(source.view, 1);
      if (lines)
        planner.add(
          { kind: "planned", key: `topK ${k}`, plan: (target) => planTopK(lines, k, target) },
          [source],
          outputs,
        );
    },
  });
