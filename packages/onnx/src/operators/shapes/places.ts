// Indices along several axes, as places in the row-major order of those axes.

import { arange, failIf, SamebitError, type Runtime } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { formatShape } from "../../values/value.js";
import { stridesOf } from "../axes.js";
import type { Call } from "../call.js";
import type { Indices } from "../types.js";

/** 0, 1, 2… along one axis, to broadcast along the others. */
export function positionsAlong(runtime: Runtime, shape: readonly number[], axis: number): Indices {
  return arange(runtime, shape[axis] ?? 0).reshape(shape.map((length, at) => (at === axis ? length : 1)));
}

/** The indices counted from the start. `lengths` broadcasts to them, and one that lies outside its length is an error. */
export function withinAxes(
  { node }: Call,
  indices: Indices,
  lengths: Indices | number,
  shape: readonly number[],
): Indices {
  const fromStart = indices.lt(0).select(indices.add(lengths), indices);
  const problem = (position: number[]): string =>
    `${node.opType}: the index at ${formatShape(position)} lies outside ${formatShape(shape)}`;
  return failIf(
    fromStart,
    fromStart.lt(0).or(fromStart.ge(lengths)),
    (position) => new SamebitError("out-of-range", problem(position)),
  );
}

/** The last axis of `tuples` holds indices along the first axes of `shape`. Gives their places, and how many axes they cover. */
export function placesOfTuples(
  call: Call,
  tuples: Indices,
  shape: readonly number[],
): [places: Indices, rank: number] {
  const rank = tuples.shape.at(-1) ?? Infinity;
  if (rank > shape.length)
    throw invalidInput(`indices of ${formatShape(tuples.shape)} do not suit ${formatShape(shape)}`);
  const lengths = shape.slice(0, rank);
  const [limits, strides] = [lengths, stridesOf(lengths)].map((list) =>
    call.runtime.tensor(Int32Array.from(list)),
  ) as [Indices, Indices];
  return [withinAxes(call, tuples, limits, shape).mul(strides).sum(-1), rank];
}
