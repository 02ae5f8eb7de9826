import { denseView, elementCount, operatorProgram, OUT_OF_RANGE, planGather } from "@samebit/generators";
import { runsBackwards } from "@samebit/generators";
import type { Operand } from "../queue/task.js";
import type { DType } from "../tensor/host-data.js";
import { checkShape, normaliseAxis } from "../tensor/layout.js";
import { reshapeView } from "../tensor/reshape-view.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";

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
export function gather<T extends DType>(
  x: Tensor<T>,
  indices: Tensor<"i32">,
  options?: GatherOptions,
): Tensor<T> {
  const call = new Call("gather", [x, indices], options);
  const dtype = indices.dtype as DType;
  if (dtype !== "i32") throw call.invalid(`the indices must be i32, not ${dtype}`);
  const { outOfRange = "error" } = { ...options };
  if (!OUT_OF_RANGE.includes(outOfRange))
    throw call.invalid(`\`outOfRange\` is one of ${OUT_OF_RANGE.map((name) => `"${name}"`).join(", ")}`);
  const axis = normaliseAxis(call.name, options?.axis ?? 0, x.shape.length);
  const [before, length = 0, after] = [x.shape.slice(0, axis), x.shape[axis], x.shape.slice(axis + 1)];
  const shape = checkShape(call.name, [...before, ...indices.shape, ...after]);
  if (outOfRange === "clamp" && length === 0 && indices.size > 0)
    throw call.invalid("an empty axis has no entry to clamp to");
  if (indices.size === 0 || (x.size === 0 && outOfRange !== "error"))
    return call.map(operatorProgram("identity", x.dtype, ["argument"]), shape, [], [0]);

  const copies: Tensor[] = [];
  function flatten(tensor: Tensor, flat: readonly number[]): Operand {
    const view = reshapeView(tensor.view, flat);
    if (view && !runsBackwards(view)) return call.operand(tensor, view);
    const copy = call.copy(tensor);
    copies.push(copy);
    return call.operand(copy, denseView(tensor.dtype, flat));
  }
  try {
    const table = flatten(x, [elementCount(before), length, elementCount(after)]);
    const picks = flatten(indices, [indices.size]);
    const [tableView, picksView] = [table.view, picks.view];
    const result = call.result(x.dtype, shape);
    call.plan(
      { key: `gather ${outOfRange}`, plan: (target) => planGather(tableView, picksView, outOfRange, target) },
      [table, picks],
      [result],
    );
    return result;
  } finally {
    for (const copy of copies) copy.dispose();
  }
}
