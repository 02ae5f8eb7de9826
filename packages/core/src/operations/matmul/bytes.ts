// A product of u8 and i8 reads four bytes along K at a time. So K must be a multiple of 4, and A's rows must be aligned
// words. An operand of which that is not true is copied, with zeros after each line.

import {
  denseView,
  liesInWords,
  mixesBytes,
  sliceView,
  WORD_BYTES,
  zeroProgram,
  type View,
} from "@samebit/generators";
import { addCopy } from "../../graph/copy.js";
import type { Operand, Planner } from "../../graph/graph.js";
import { broadcastView } from "../../graph/layout.js";

/** `[...batch, m, k]` and `[...batch, k, n]`. */
interface Matrices<T> {
  readonly a: T;
  readonly b: T;
}

/** The axis of K, counted from the end. */
const INNER = { a: -1, b: -2 } as const;

/** An axis of one element has no stride. */
const readsAsWords = ({ offset, shape, strides }: View): boolean =>
  liesInWords({ offset, strides: strides.map((stride, axis) => (shape[axis] === 1 ? 0 : stride)) });

/** The shape of the copy that an operand needs, if it needs one. Batches that repeat it are left out. */
function copyShape(views: Matrices<View>, name: "a" | "b"): number[] | undefined {
  if (!mixesBytes(views.a.type, views.b.type)) return undefined;
  const { shape, strides } = views[name];
  const k = shape.at(INNER[name]) ?? 0;
  if (k === 0 || (k % WORD_BYTES === 0 && (name === "b" || readsAsWords(views.a)))) return undefined;
  const distinct = shape.map((length, axis) =>
    axis < shape.length - 2 && strides[axis] === 0 ? Math.min(length, 1) : length,
  );
  return distinct.with(INNER[name], Math.ceil(k / WORD_BYTES) * WORD_BYTES);
}

/** The views that the kernels read. Those of any other product are the given ones. */
export function viewsInWords(views: Matrices<View>): Matrices<View> {
  const viewOf = (name: "a" | "b"): View => {
    const [{ type, shape }, copy] = [views[name], copyShape(views, name)];
    return copy
      ? broadcastView(denseView(type, copy), [...shape.slice(0, -2), ...copy.slice(-2)])
      : views[name];
  };
  return { a: viewOf("a"), b: viewOf("b") };
}

/** Plans the copies that `viewsInWords` describes. */
export function operandsInWords(planner: Planner, operands: Matrices<Operand>): Matrices<Operand> {
  const views = { a: operands.a.view, b: operands.b.view };
  function operandOf(name: "a" | "b"): Operand {
    const [{ buffer, view }, shape] = [operands[name], copyShape(views, name)];
    if (!shape) return operands[name];
    const axis = shape.length + INNER[name];
    const [k = 0, padded = 0] = [view.shape[axis], shape[axis]];
    const copy = planner.temporary(view.type, shape);
    const part = (start: number, end: number): Operand => ({
      ...copy,
      view: sliceView(copy.view, axis, start, end),
    });
    addCopy(planner, { buffer, view: { ...view, shape: shape.with(axis, k) } }, part(0, k));
    if (padded > k) planner.add({ kind: "element", program: zeroProgram(view.type) }, [], [part(k, padded)]);
    return { ...copy, view: viewsInWords(views)[name] };
  }
  return { a: operandOf("a"), b: operandOf("b") };
}

/** A B whose bytes are joined in the loads is bound once for each byte of a word. */
export function joiningBindings({ a, b }: Matrices<View>): number {
  const turn = (list: readonly number[]): number[] => [...list.slice(0, -2), ...list.slice(-2).reverse()];
  const columns = { ...b, shape: turn(b.shape), strides: turn(b.strides) };
  return mixesBytes(a.type, b.type) && !readsAsWords(columns) ? WORD_BYTES - 1 : 0;
}
