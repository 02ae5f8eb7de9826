// Attention as a batch of matrices, and the pieces that a large one is cut into.

import { halves, sliceView, type SlotView } from "../elementwise/job.js";
import { pick, range } from "../lists.js";
import { denseView, elementCount, type View } from "../plan.js";

/** The corner of the scores that the diagonal of a causal mask passes through. */
export type Causality = "upper-left" | "lower-right";

/** What decides the arithmetic, besides the type. */
export interface Formula {
  readonly fastMath: boolean;
  /** The products are divided by the scale. */
  readonly divides: boolean;
  /** A mask's terms are only added, and a row of −∞ gives NaN. Nothing may hide a key. */
  readonly keepsNaN: boolean;
}

/**
 * No view is empty or runs backwards, and all have the same batch axes. The slots are those of the views that there
 * are, in this order, and then the dense result's. The one argument is the scale, in the type of the computation.
 */
export interface AttentionRequest {
  /** `[...batch, heads, queries, width]` */
  readonly query: View;
  /** `[...batch, groups, keys, width]`, where the groups divide the heads. */
  readonly key: View;
  /** `[...batch, groups, keys, valueWidth]` */
  readonly value: View;
  /** `[...batch, heads, queries, keys]`, of bools or of terms to add. */
  readonly mask?: View | undefined;
  /** `[...batch]` */
  readonly lengths?: View | undefined;
  readonly causal?: Causality | undefined;
  readonly formula: Formula;
}

/** Each is `[...batch, rows, columns]`. A length is a matrix of one element. */
export interface Arrays {
  readonly query: SlotView;
  readonly key: SlotView;
  readonly value: SlotView;
  readonly mask?: SlotView | undefined;
  readonly lengths?: SlotView | undefined;
  readonly result: SlotView;
}

/** Row `i` sees the keys before `first + i · step`, and none past its length. With `fromLength`, `first` counts from that. */
export interface Diagonal {
  readonly first: number;
  readonly step: 0 | 1;
  readonly fromLength: boolean;
}

export interface Piece {
  readonly arrays: Arrays;
  readonly diagonal: Diagonal;
  readonly formula: Formula;
}

export interface Sizes {
  readonly batch: readonly number[];
  readonly batches: number;
  readonly rows: number;
  readonly keys: number;
  readonly width: number;
  readonly valueWidth: number;
}

/** Most layouts merge to so many batch axes or fewer, and so share their kernels. */
const LEAST_BATCH_RANK = 2;

const BY_ROWS: readonly (keyof Arrays)[] = ["query", "mask", "result"];

export function sizesOf({ arrays: { query, value } }: Piece): Sizes {
  const [queries, values] = [query.view.shape, value.view.shape];
  const batch = queries.slice(0, -2);
  const [rows, width, keys, valueWidth] = [
    pick(queries, -2),
    pick(queries, -1),
    pick(values, -2),
    pick(values, -1),
  ];
  return { batch, batches: elementCount(batch), rows, keys, width, valueWidth };
}

export function viewsOf(arrays: Arrays): View[] {
  return Object.values<SlotView | undefined>({ ...arrays }).flatMap((array) => array?.view ?? []);
}

function mapViews(arrays: Arrays, change: (view: View, name: keyof Arrays) => View): Arrays {
  const changed = Object.entries<SlotView | undefined>({ ...arrays }).map(([name, array]) => [
    name,
    array && { slot: array.slot, view: change(array.view, name as keyof Arrays) },
  ]);
  return Object.fromEntries(changed) as Arrays;
}

export function swapAxes(view: View, a = -2, b = -1): View {
  const swap = (values: readonly number[]): number[] =>
    values.with(a, pick(values, b)).with(b, pick(values, a));
  return { ...view, shape: swap(view.shape), strides: swap(view.strides) };
}

/** The heads become two axes: the groups, and the heads of one group. Those share their keys and values. */
function splitHeads(arrays: Arrays): Arrays {
  const groups = pick(arrays.key.view.shape, -3);
  const members = pick(arrays.query.view.shape, -3) / groups;
  return mapViews(arrays, (view, name) => {
    const stride = pick(view.strides, -3);
    const strides = BY_ROWS.includes(name) ? [stride * members, stride] : [stride, 0];
    return {
      ...view,
      shape: view.shape.toSpliced(-3, 1, groups, members),
      strides: view.strides.toSpliced(-3, 1, ...strides),
    };
  });
}

/** With one query, a group's heads become the rows, so that one reading of the keys serves them all. */
function headsAsRows(arrays: Arrays): Arrays {
  return mapViews(arrays, (view, name) =>
    BY_ROWS.includes(name) ? swapAxes(view, -3, -2) : sliceView(view, view.shape.length - 3, 0, 1),
  );
}

/** Drops batch axes of one, and merges those that every view steps through evenly. */
function mergeBatch(arrays: Arrays): Arrays {
  const views = viewsOf(arrays);
  /** Each run of merged axes, by its innermost one. */
  const runs: { axis: number; length: number }[] = [];
  for (const [axis, length] of arrays.result.view.shape.slice(0, -2).entries()) {
    if (length === 1) continue;
    const run = runs.at(-1);
    if (run && views.every(({ strides }) => strides[run.axis] === pick(strides, axis) * length))
      Object.assign(run, { axis, length: run.length * length });
    else runs.push({ axis, length });
  }
  const ones = range(Math.max(LEAST_BATCH_RANK - runs.length, 0)).map(() => ({ axis: 0, length: 1 }));
  const axes = [...ones, ...runs];
  return mapViews(arrays, (view) => ({
    ...view,
    shape: [...axes.map(({ length }) => length), ...view.shape.slice(-2)],
    strides: [...axes.map(({ axis }) => pick(view.strides, axis)), ...view.strides.slice(-2)],
  }));
}

export function wholePiece({ query, key, value, mask, lengths, causal, formula }: AttentionRequest): Piece {
  const [queries, keys] = [pick(query.shape, -2), pick(key.shape, -2)];
  let slots = 0;
  const next = (view: View): SlotView => ({ slot: slots++, view });
  const grouped = splitHeads({
    query: next(query),
    key: next(key),
    value: next(value),
    mask: mask && next(mask),
    lengths:
      lengths &&
      next({ ...lengths, shape: [...lengths.shape, 1, 1, 1], strides: [...lengths.strides, 0, 0, 0] }),
    result: next(denseView(query.type, query.shape.with(-1, pick(value.shape, -1)))),
  });
  const fromLength = causal === "lower-right";
  const first = causal ? 1 - (fromLength ? queries : 0) : keys;
  return {
    arrays: mergeBatch(queries === 1 ? headsAsRows(grouped) : grouped),
    diagonal: { first, step: causal && queries > 1 ? 1 : 0, fromLength },
    formula,
  };
}

/** Along a batch axis, or along the rows, which are the axis after those. */
export function halve(piece: Piece, axis: number): Piece[] {
  const { arrays, diagonal } = piece;
  const { shape } = arrays.result.view;
  const cutsRows = axis === shape.length - 2;
  return halves(pick(shape, axis)).map(([start, end]) => ({
    ...piece,
    arrays: mapViews(arrays, (view, name) =>
      cutsRows && !BY_ROWS.includes(name) ? view : sliceView(view, axis, start, end),
    ),
    diagonal: { ...diagonal, first: diagonal.first + (cutsRows ? start * diagonal.step : 0) },
  }));
}
