// What the operations that take a tensor of indices share.

import { elementCount, planIndexCheck } from "@samebit/generators";
import { reshaped } from "../../graph/copy.js";
import type { Operand, Planner } from "../../graph/graph.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Call, Inferred } from "../call.js";

/** Checks the indices of an axis of `length`, and gives what the node must record of them. */
export function inferIndices(
  call: Call,
  indices: Tensor,
  length: number,
  outOfRange: string,
): Pick<Inferred, "isChecked" | "indices"> {
  if (indices.dtype !== "i32") throw call.invalid(`the indices must be i32, not ${indices.dtype}`);
  if (outOfRange === "clamp" && length === 0 && indices.size > 0)
    throw call.invalid("an empty axis has no entry to clamp to");
  const isChecked = outOfRange === "error" && indices.size > 0;
  return { isChecked, indices: { tensor: indices, limit: Math.max(length, 1) } };
}

/** Has the device look for an index that is out of range, which makes the node's results a failure. */
export function addIndexCheck(planner: Planner, { buffer, view }: Operand, length: number): void {
  // Their order does not matter, so any view whose elements are evenly spaced can be read where it lies.
  const axes = [...view.shape.keys()]
    .map((axis) => ({ length: view.shape[axis] ?? 1, stride: view.strides[axis] ?? 0 }))
    .filter(({ stride }) => stride !== 0)
    .sort((a, b) => b.stride - a.stride);
  const distinct = {
    ...view,
    shape: axes.map((axis) => axis.length),
    strides: axes.map((axis) => axis.stride),
  };
  const line = reshaped(planner, { buffer, view: distinct }, [elementCount(distinct.shape)]);
  planner.add(
    {
      kind: "planned",
      key: `check indices ${length}`,
      plan: (target) => planIndexCheck(line.view, length, target),
    },
    [line],
    [],
  );
}
