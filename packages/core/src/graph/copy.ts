// Copies, which many operations plan where a generator cannot read a view as it lies.

import { copyProgram, runsBackwards, denseView, type View } from "@samebit/generators";
import type { Operand, Planner, Primitive } from "./graph.js";
import { broadcastView } from "./layout.js";
import { reshapeForwards } from "./reshape-view.js";

/** The operands have the same type and shape, and different buffers. */
export function addCopy(planner: Planner, from: Operand, to: Operand): void {
  planner.add({ kind: "element", program: copyProgram(from.view.type) }, [from], [to]);
}

export function denseCopy(planner: Planner, from: Operand): Operand {
  const copy = planner.temporary(from.view.type, from.view.shape);
  addCopy(planner, from, copy);
  return copy;
}

/** The same elements under another shape, with no negative stride: a view where one can say so, or else a copy. */
export function reshaped(planner: Planner, operand: Operand, shape: readonly number[]): Operand {
  const view = reshapeForwards(operand.view, shape);
  if (view) return { buffer: operand.buffer, view };
  return { buffer: denseCopy(planner, operand).buffer, view: denseView(operand.view.type, shape) };
}

/** The view without its repeats, so that copying a broadcast one stays cheap. */
function distinct(view: View): View {
  return { ...view, shape: view.shape.map((length, axis) => (view.strides[axis] === 0 ? 1 : length)) };
}

/** The view that `forwards` gives in place of this one. */
export function forwardView(view: View): View {
  return runsBackwards(view) ? broadcastView(denseView(view.type, distinct(view).shape), view.shape) : view;
}

/** Only elementwise work reads memory backwards, so other work is given a copy of such a view. */
export function forwards(planner: Planner, operand: Operand): Operand {
  const { buffer, view } = operand;
  if (!runsBackwards(view)) return operand;
  return { buffer: denseCopy(planner, { buffer, view: distinct(view) }).buffer, view: forwardView(view) };
}

/** For the copies that the runtime makes by itself, as when a strided view is read. */
export const copyPrimitive: Primitive = {
  name: "copy",
  isElementwise: true,
  plan({ inputs: [from], outputs: [to] }, planner) {
    if (from && to) addCopy(planner, from, to);
  },
};
