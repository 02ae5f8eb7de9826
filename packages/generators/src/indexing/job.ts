// Gathers and scatters both pair each value with the entry of a table that its index chooses.

import type { Capabilities } from "@samebit/plugin-api";
import { isBindable } from "../axis/lines.js";
import { halves, sliceView, type SlotView } from "../elementwise/job.js";
import { pick } from "../lists.js";
import type { View } from "../plan.js";

export interface ByOperand<T> {
  readonly table: T;
  readonly indices: T;
  readonly values: T;
}

export const OPERANDS = ["table", "indices", "values"] as const;

export function byOperand<T>(make: (name: keyof ByOperand<T>) => T): ByOperand<T> {
  return { table: make("table"), indices: make("indices"), values: make("values") };
}

/**
 * The indices and the values have one shape, which is not empty. The table has that shape too, and then one more
 * axis, along which the indices choose. Any stride may be zero or negative.
 */
export interface IndexedJob extends ByOperand<SlotView> {
  /** An index out of range chooses the entry at the nearer end. Otherwise it chooses none. */
  readonly clamps: boolean;
}

/** A part of a job. Its table may hold only a window of the entries. */
export interface Piece extends IndexedJob {
  /** Of the whole table. */
  readonly entryCount: number;
  readonly firstEntry: number;
}

/** A view as the table of a job, in which axes of the `lengths` take the place of the one that is indexed. */
export function tableAlong(view: View, axis: number, lengths: readonly number[]): View {
  return {
    ...view,
    shape: [...view.shape.toSpliced(axis, 1, ...lengths), pick(view.shape, axis)],
    strides: [...view.strides.toSpliced(axis, 1, ...lengths.map(() => 0)), pick(view.strides, axis)],
  };
}

const part = ({ slot, view }: SlotView, axis: number, start: number, end: number): SlotView => ({
  slot,
  view: sliceView(view, axis, start, end),
});

export function sliceIndexed<J extends IndexedJob>(job: J, axis: number, start: number, end: number): J {
  return { ...job, ...byOperand((name) => part(job[name], axis, start, end)) };
}

function halve(piece: Piece, capabilities: Capabilities): Piece[] {
  const tooLarge = OPERANDS.map((name) => piece[name].view).findLast(
    (view) => !isBindable(view, capabilities),
  );
  if (!tooLarge) return [piece];
  const reach = tooLarge.shape.map((length, axis) => (length - 1) * Math.abs(pick(tooLarge.strides, axis)));
  const axis = reach.indexOf(Math.max(...reach));
  return halves(pick(tooLarge.shape, axis)).flatMap(([start, end]) => {
    const half =
      axis < piece.values.view.shape.length
        ? sliceIndexed(piece, axis, start, end)
        : { ...piece, table: part(piece.table, axis, start, end), firstEntry: piece.firstEntry + start };
    return halve(half, capabilities);
  });
}

/** Pieces whose operands are within the binding limit. Along every axis, an earlier part comes first. */
export function piecesOf(job: IndexedJob, capabilities: Capabilities): Piece[] {
  return halve({ ...job, entryCount: pick(job.table.view.shape, -1), firstEntry: 0 }, capabilities);
}
