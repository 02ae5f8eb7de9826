// What the operations along an axis share.

import { linesOf, type View } from "@samebit/generators";
import type { Operand } from "../queue/task.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Call, CallOptions } from "./call.js";
import { checkAccepted } from "./operator.js";

export interface AxisOptions extends CallOptions {
  /** A negative one counts from the end. The last when left out. */
  readonly axis?: number | undefined;
}

export function checkFloats(call: Call, x: Tensor): void {
  checkAccepted(call, x.dtype, ["f64", "f32", "f16", "bf16"]);
}

/** Calls `queue` with x as the planners can read it, which for a few views is a dense copy. */
export function withLines<R>(
  call: Call,
  x: Tensor,
  axis: number | undefined,
  queue: (operand: Operand, lines: View) => R,
): R {
  const lines = linesOf(x.view, axis);
  if (lines) return queue(call.operand(x), lines);
  const copy = call.copy(x);
  try {
    return withLines(call, copy, axis, queue);
  } finally {
    copy.dispose();
  }
}
