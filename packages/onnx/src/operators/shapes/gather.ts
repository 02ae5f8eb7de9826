import { arange, gather, reshape, slice, takeAlongAxis, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount, formatShape, type Known } from "../../values/value.js";
import { axisOf } from "../axes.js";
import type { Call } from "../call.js";
import { picked } from "../folding/layout.js";
import type { Operators } from "../operator.js";
import { indicesOf } from "../types.js";
import { placesOfTuples, positionsAlong } from "./places.js";

/** Counted from the start. */
function knownIndices(call: Call, axis: number): number[] {
  const length = call.shape(0)[axis] ?? 0;
  return call.numbers(1).map((index) => {
    if (Number.isInteger(index) && index >= -length && index < length)
      return index < 0 ? index + length : index;
    throw invalidInput(`the index ${index} lies outside axis ${axis} of ${formatShape(call.shape(0))}`);
  });
}

const gatheredShape = (call: Call, axis: number): number[] =>
  call.shape(0).toSpliced(axis, 1, ...call.shape(1));

function gathered(call: Call): Tensor {
  const [x, axis] = [call.tensor(0), axisOf(call, 0)];
  if (!call.value(1).data) return gather(x, indicesOf(call, 1), axis);
  const [start] = knownIndices(call, axis);
  if (call.shape(1).length === 0)
    return reshape(slice(x, { axis, start, length: 1 }), gatheredShape(call, axis));
  // They have been checked, which spares the device a launch.
  return gather(x, indicesOf(call, 1), { axis, outOfRange: "zero" });
}

function foldGather(call: Call): Known {
  const [x, axis] = [call.known(0), axisOf(call, 0)];
  const [indices, length = 0, inner] = [
    knownIndices(call, axis),
    x.shape[axis],
    elementCount(x.shape.slice(axis + 1)),
  ];
  return picked(x, gatheredShape(call, axis), (index) => {
    const row = Math.floor(index / inner);
    return (
      (Math.floor(row / indices.length) * length + (indices[row % indices.length] ?? 0)) * inner +
      (index % inner)
    );
  });
}

function gatherElements(call: Call): Tensor {
  const [indices, axis] = [indicesOf(call, 1), axisOf(call, 0)];
  const covered = indices.shape.map((length, at) => (at === axis ? {} : { length }));
  return takeAlongAxis(slice(call.tensor(0), covered), indices, axis);
}

function gatherND(call: Call): Tensor {
  const [x, tuples, batchRank] = [call.tensor(0), indicesOf(call, 1), call.attributes.int("batch_dims", 0)];
  const [batch, shape] = [x.shape.slice(0, batchRank), x.shape.slice(batchRank)];
  if (
    batchRank < 0 ||
    batchRank >= tuples.shape.length ||
    batch.some((length, axis) => length !== tuples.shape[axis])
  )
    throw invalidInput(
      `${formatShape(x.shape)} and ${formatShape(tuples.shape)} do not share ${batchRank} batch axes`,
    );
  const [places, rank] = placesOfTuples(call, tuples, shape);
  const [count, rows] = [elementCount(batch), elementCount(shape.slice(0, rank))];
  const starts = arange(call.runtime, count)
    .mul(rows)
    .reshape(places.shape.map((length, axis) => (axis < batchRank ? length : 1)));
  const table = reshape(x, [count * rows, elementCount(shape.slice(rank))]);
  return gather(table, places.add(starts), { outOfRange: "zero" }).reshape([
    ...places.shape,
    ...shape.slice(rank),
  ]);
}

function reverseSequence(call: Call): Tensor {
  const [x, given, axis] = [call.tensor(0), indicesOf(call, 1), call.attributes.int("time_axis", 0)];
  if (x.shape.length < 2 || given.size !== x.shape[1 - axis])
    throw invalidInput(`${given.size} lengths do not suit ${formatShape(x.shape)}`);
  const lengths = given.reshape(x.shape.map((length, at) => (at === 1 - axis ? length : 1)));
  const times = positionsAlong(call.runtime, x.shape, axis);
  return takeAlongAxis(x, times.lt(lengths).select(lengths.sub(1).sub(times), times), axis);
}

export const gathers: Operators = {
  Gather: { run: gathered, fold: foldGather },
  GatherElements: { run: gatherElements },
  GatherND: { run: gatherND },
  ReverseSequence: {
    refuse({ attributes }) {
      const axes = [attributes.int("time_axis", 0), attributes.int("batch_axis", 1)];
      return axes.includes(0) && axes.includes(1) ? undefined : `along the axes ${formatShape(axes)}`;
    },
    run: reverseSequence,
  },
};
