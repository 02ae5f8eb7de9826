import { denseView, runsBackwards, type View } from "@samebit/generators";
import { isContiguous } from "./layout.js";

/**
 * The same elements in the same order under a shape of the same size, if strides can say so. They can when
 * each new axis lies within one run of old axes that the view steps through evenly.
 */
export function reshapeView(view: View, shape: readonly number[]): View | undefined {
  if (isContiguous(view)) return { ...denseView(view.type, shape), offset: view.offset };
  const old = view.shape
    .map((length, axis) => ({ length, stride: view.strides[axis] ?? 0 }))
    .filter(({ length }) => length > 1);
  const strides: number[] = [];
  /** What no new axis has yet taken of the run in hand. */
  let rest = { length: 1, stride: 1 };
  for (const length of shape.toReversed()) {
    while (rest.length % length !== 0) {
      const next = old.pop();
      if (!next || (rest.length > 1 && next.stride !== rest.stride * rest.length)) return undefined;
      rest = rest.length > 1 ? { length: rest.length * next.length, stride: rest.stride } : next;
    }
    strides.unshift(rest.stride);
    rest = { length: rest.length / length, stride: rest.stride * length };
  }
  return { ...view, shape, strides };
}

/** As `reshapeView`, for work that cannot read memory backwards. */
export function reshapeForwards(view: View, shape: readonly number[]): View | undefined {
  return runsBackwards(view) ? undefined : reshapeView(view, shape);
}
