import {
  argumentType,
  argumentWords,
  elementCount,
  fillProgram,
  OUT_OF_RANGE,
  planGather,
} from "@samebit/generators";
import { reshaped } from "../../graph/copy.js";
import { checkShape, normaliseAxis } from "../../graph/layout.js";
import { DTYPES, type DType } from "../../memory/host-data.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { CallOptions } from "../call.js";
import { definePrimitive, type WithPositional } from "../define.js";

export interface GatherOptions extends CallOptions {
  /** 0 when left out. */
  readonly axis?: number | undefined;
  /**
   * What an index outside the axis gives. With `error`, the default, reading the result rejects. `zero` gives
   * zeros, and `clamp` the entry at the nearer end.
   */
  readonly outOfRange?: "error" | "zero" | "clamp" | undefined;
}

/**
 * The entries at `indices` along an axis, as NumPy's `take`: the indices' shape replaces that axis. A
 * negative index counts from the end.
 */
export const gather: <T extends DType>(
  x: Tensor<T>,
  indices: Tensor<"i32">,
  ...rest: WithPositional<number, GatherOptions>
) => Tensor<T> = definePrimitive({
  name: "gather",
  summary:
    "NumPy's `take` along `axis` (0): the shape of the i32 `indices` replaces that axis. A negative index counts from the end. See [Indices out of range](operations.md#indices-out-of-range)",
  types: DTYPES,
  parameters: { x: "tensor", indices: "tensor" },
  options: { axis: "integer", outOfRange: { oneOf: OUT_OF_RANGE } },
  positionalOption: "axis",
  infer(call, x: Tensor, indices: Tensor, { axis: given = 0, outOfRange = "error" }: GatherOptions) {
    if (indices.dtype !== "i32") throw call.invalid(`the indices must be i32, not ${indices.dtype}`);
    const axis = normaliseAxis(call.name, given, x.shape.length);
    const length = x.shape[axis] ?? 0;
    const shape = checkShape(call.name, x.shape.toSpliced(axis, 1, ...indices.shape));
    if (outOfRange === "clamp" && length === 0 && indices.size > 0)
      throw call.invalid("an empty axis has no entry to clamp to");
    const isChecked = outOfRange === "error" && indices.size > 0;
    return {
      attributes: { axis, outOfRange, isChecked },
      inputs: [x.memory, indices.memory],
      results: [{ dtype: x.dtype, shape }],
      words: x.size === 0 ? argumentWords(argumentType(x.dtype), 0) : [],
      isChecked,
      indices: { tensor: indices, limit: Math.max(length, 1) },
    };
  },
  plan({ attributes: { axis, outOfRange, isChecked }, inputs: [x, indices], outputs }, planner) {
    if (!x || !indices) return;
    const { type, shape } = x.view;
    if (indices.view.shape.includes(0)) return;
    // Every index of an empty axis is out of range, and nothing else would write the result.
    if (shape.includes(0)) planner.add({ kind: "element", program: fillProgram(type) }, [], outputs);
    if (shape.includes(0) && !isChecked) return;
    const table = reshaped(planner, x, [
      elementCount(shape.slice(0, axis)),
      shape[axis] ?? 0,
      elementCount(shape.slice(axis + 1)),
    ]);
    const picks = reshaped(planner, indices, [elementCount(indices.view.shape)]);
    planner.add(
      {
        kind: "planned",
        key: `gather ${outOfRange}`,
        plan: (target) => planGather(table.view, picks.view, outOfRange, target),
      },
      [table, picks],
      outputs,
    );
  },
});
