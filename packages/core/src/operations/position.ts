// A position along an axis that only the device knows, so that one trace serves every step of a loop.

import { planWindowCopy, type WindowCopy } from "@samebit/generators";
import type { Operand, Planner } from "../graph/graph.js";
import { formatShape } from "../graph/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Call } from "./call.js";

/** A number, or an i32 tensor of one element. */
export type Position = number | Tensor<"i32">;

export function checkPosition(call: Call, start: Tensor): void {
  if (start.dtype !== "i32" || start.size !== 1)
    throw call.invalid(
      `a tensor for \`start\` must be one i32, not ${start.dtype} ${formatShape(start.shape)}`,
    );
}

export function addWindowCopy(
  planner: Planner,
  { direction, axis }: Pick<WindowCopy, "direction" | "axis">,
  [from, start, to]: readonly [Operand, Operand, Operand],
): void {
  const [whole, window] = direction === "read" ? [from.view, to.view] : [to.view, from.view];
  if (window.shape.includes(0)) return;
  const copy = { direction, axis, whole, window, start: start.view };
  const key = `window ${direction} ${axis}`;
  planner.add({ kind: "planned", key, plan: (target) => planWindowCopy(copy, target) }, [from, start], [to]);
}
