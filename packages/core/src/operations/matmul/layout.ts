// NumPy's rules for the shapes of a product: batches broadcast, and a vector is a row or a column whose axis
// the result leaves out.

import { matmulShapeClass, type MatmulShapeClass, type View } from "@samebit/generators";
import { invalid } from "../../errors.js";
import { forwardView } from "../../graph/copy.js";
import { broadcastShapes, broadcastView, formatShape, viewKey } from "../../graph/layout.js";
import { viewsInWords } from "./bytes.js";

export interface ProductLayout {
  /** `[...batch, m, k]` and `[...batch, k, n]`, over the operands' forward views. */
  readonly a: View;
  readonly b: View;
  readonly shape: readonly number[];
  readonly shapeClass: MatmulShapeClass;
  /** Takes a view of the result's shape to `[...batch, m, n]`. */
  readonly asMatrices: (view: View) => View;
}

const MAX_LAYOUTS = 1024;
const layouts = new Map<string, ProductLayout>();

function withUnitAxis(view: View, axis: number): View {
  return { ...view, shape: view.shape.toSpliced(axis, 0, 1), strides: view.strides.toSpliced(axis, 0, 0) };
}

function asMatrix(view: View, transposed: boolean, vectorAxis: number): View {
  if (view.shape.length === 1) return withUnitAxis(view, vectorAxis);
  const swap = (list: readonly number[]): number[] => [...list.slice(0, -2), ...list.slice(-2).reverse()];
  return transposed ? { ...view, shape: swap(view.shape), strides: swap(view.strides) } : view;
}

function layOut(left: View, right: View, transposeA: boolean, transposeB: boolean): ProductLayout {
  const name = ({ shape }: View, transposed: boolean): string =>
    formatShape(shape) + (transposed && shape.length > 1 ? " transposed" : "");
  const refusal = (why: string): Error =>
    invalid("matmul", `cannot multiply ${name(left, transposeA)} by ${name(right, transposeB)}: ${why}`);
  if (left.shape.length === 0 || right.shape.length === 0) throw refusal("each needs an axis; use multiply");

  const [a, b] = [asMatrix(left, transposeA, 0), asMatrix(right, transposeB, 1)];
  const [m = 1, k = 1] = a.shape.slice(-2);
  const [rows = 1, n = 1] = b.shape.slice(-2);
  if (k !== rows) throw refusal(`the inner lengths ${k} and ${rows} differ`);
  const batch = broadcastShapes("matmul: batches", [a.shape.slice(0, -2), b.shape.slice(0, -2)]);
  const [hasRows, hasColumns] = [left.shape.length > 1, right.shape.length > 1];
  const operands = { a: broadcastView(a, [...batch, m, k]), b: broadcastView(b, [...batch, k, n]) };
  return {
    ...operands,
    shape: Object.freeze([...batch, ...(hasRows ? [m] : []), ...(hasColumns ? [n] : [])]),
    shapeClass: matmulShapeClass(viewsInWords(operands)),
    asMatrices(view) {
      const withRows = hasRows ? view : withUnitAxis(view, batch.length);
      return hasColumns ? withRows : withUnitAxis(withRows, batch.length + 1);
    },
  };
}

/** Remembered, so that a warm call does little more than look it up. */
export function productLayout(a: View, b: View, transposeA: boolean, transposeB: boolean): ProductLayout {
  const key = `${viewKey(a)}${transposeA ? "t" : "n"}${viewKey(b)}${transposeB ? "t" : "n"}`;
  let layout = layouts.get(key);
  if (!layout) {
    if (layouts.size >= MAX_LAYOUTS) layouts.clear();
    layouts.set(key, (layout = layOut(forwardView(a), forwardView(b), transposeA, transposeB)));
  }
  return layout;
}
