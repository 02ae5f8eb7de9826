import { planTopK } from "@samebit/generators";
import type { DType } from "../tensor/host-data.js";
import { normaliseAxis } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call } from "./call.js";
import { withLines, type AxisOptions } from "./lines.js";

export interface TopKResult<T extends DType> {
  readonly values: Tensor<T>;
  /** Where each value lies on the axis. */
  readonly indices: Tensor<"i32">;
}

/** The k greatest elements along an axis, greatest first. NaN ranks first, and a tie goes to the lower index. */
export function topK<T extends DType>(x: Tensor<T>, k: number, options: AxisOptions = {}): TopKResult<T> {
  const call = new Call("topK", [x], options).withArguments([x, k]);
  const axis = normaliseAxis(call.name, options.axis ?? -1, x.shape.length);
  const length = x.shape[axis] ?? 0;
  if (!Number.isInteger(k) || k < 0 || k > length) {
    throw call.invalid(`k must be a whole number from 0 to the axis's length of ${length}, and is ${k}`);
  }
  const shape = x.shape.with(axis, k);
  return withLines(call, x, axis, (operand, lines) => {
    const [values, indices] = [call.result(x.dtype, shape), call.result("i32", shape)];
    call.plan(
      { key: `topK ${axis}`, plan: (target) => planTopK(lines, k, target) },
      [operand],
      [values, indices],
    );
    return { values, indices };
  });
}
