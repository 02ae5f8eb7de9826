import {
  argsort,
  concat,
  gather,
  maximum,
  minimum,
  multiply,
  reshape,
  scatter,
  scatterAdd,
  slice,
  type Tensor,
} from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { elementCount, formatShape } from "../../values/value.js";
import { axisOf, stridesOf } from "../axes.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operators } from "../operator.js";
import { commonType, indicesOf, withoutWrapping, type Indices, type Numbers } from "../types.js";
import { placesOfTuples, positionsAlong, withinAxes } from "./places.js";

/** Sends the rows of `updates` to the rows of `x` at `places`, which have been checked. */
type ScatterRows = (x: Numbers, places: Indices, updates: Numbers) => Tensor;

/**
 * Sorts the updates by place. Each then takes in the one 1, 2, 4… before it, if that has the same place, so that the
 * last for a place holds them all. That is the one that `scatter` keeps.
 */
function combining(combine: (a: Numbers, b: Numbers) => Numbers): ScatterRows {
  return (x, places, updates) => {
    const order = argsort(places);
    const sorted = gather(places, order, { outOfRange: "zero" });
    const column = sorted.reshape([sorted.size, 1]);
    let rows = gather(updates, order, { outOfRange: "zero" });
    for (let distance = 1; distance < sorted.size; distance *= 2) {
      const [earlier, later] = [{ end: -distance }, { start: distance }];
      const isSame = slice(column, earlier).eq(slice(column, later));
      const own = slice(rows, later);
      rows = concat([slice(rows, { end: distance }), isSame.select(combine(slice(rows, earlier), own), own)]);
    }
    return scatter(x, sorted, combine(gather(x, sorted, { outOfRange: "zero" }), rows), {
      outOfRange: "drop",
    });
  };
}

const REDUCTIONS = {
  none: (x, places, updates) => scatter(x, places, updates, { outOfRange: "drop" }),
  add: (x, places, updates) => scatterAdd(x, places, updates, { outOfRange: "drop" }),
  mul: combining(multiply),
  max: combining(maximum),
  min: combining(minimum),
} satisfies Record<string, ScatterRows>;

const reductionOf = (node: Call | Node): ScatterRows => choice(node, "reduction", "none", REDUCTIONS);
const isCircular = (node: Call | Node): boolean =>
  choice(node, "mode", "linear", { linear: false, circular: true });

/** `places` count along the first `rank` axes of the data. */
function scatterRows(call: Call, places: Indices, rank: number): Tensor {
  commonType(call, [0, 2]);
  const [shape, reduction] = [call.shape(0), reductionOf(call)];
  const width = elementCount(shape.slice(rank));
  const x = reshape(call.tensor(0), [elementCount(shape.slice(0, rank)), width]) as Numbers;
  const updates = reshape(call.tensor(2), [places.size, width]) as Numbers;
  const send = (into: Numbers, rows: Numbers): Tensor => reduction(into, places.reshape([places.size]), rows);
  const canGrow = reduction === REDUCTIONS.add || reduction === REDUCTIONS.mul;
  return reshape(canGrow ? withoutWrapping(call, [x, updates] as const, send) : send(x, updates), shape);
}

function checkUpdates(call: Call, expected: readonly number[]): void {
  if (formatShape(call.shape(2)) !== formatShape(expected))
    throw invalidInput(`the updates must be ${formatShape(expected)}, and are ${formatShape(call.shape(2))}`);
}

function scatterElements(call: Call): Tensor {
  const [shape, indices, axis] = [call.shape(0), indicesOf(call, 1), axisOf(call, 0)];
  if (
    indices.shape.length !== shape.length ||
    indices.shape.some((length, at) => at !== axis && length > (shape[at] ?? 0))
  )
    throw invalidInput(
      `indices of ${formatShape(indices.shape)} may pass ${formatShape(shape)} only along axis ${axis}`,
    );
  checkUpdates(call, indices.shape);
  if (reductionOf(call) === REDUCTIONS.none) return scatter(call.tensor(0), indices, call.tensor(2), axis);
  const offsets = stridesOf(shape).map((stride, at) =>
    (at === axis
      ? withinAxes(call, indices, shape[axis] ?? 0, shape)
      : positionsAlong(call.runtime, indices.shape, at)
    ).mul(stride),
  );
  return scatterRows(
    call,
    offsets.reduce((a, b) => a.add(b)),
    shape.length,
  );
}

function scatterND(call: Call): Tensor {
  const [places, rank] = placesOfTuples(call, indicesOf(call, 1), call.shape(0));
  checkUpdates(call, [...places.shape, ...call.shape(0).slice(rank)]);
  return scatterRows(call, places, rank);
}

function updateCache(call: Call): Tensor {
  const [cache, update, axis] = [call.tensor(0), call.tensor(1), axisOf(call, -2)];
  const room = cache.shape[axis] ?? 0;
  if (axis === 0) throw invalidInput("the sequence's axis must not be the batch's");
  if (
    update.shape.length !== cache.shape.length ||
    update.shape.some((length, at) => (at === axis ? length > room : length !== cache.shape[at]))
  )
    throw invalidInput(
      `an update of ${formatShape(update.shape)} does not fit a cache of ${formatShape(cache.shape)}`,
    );
  const steps = positionsAlong(call.runtime, update.shape, axis);
  if (!call.has(2)) return scatter(cache, steps, update, { axis, outOfRange: "drop" });
  const starts = indicesOf(call, 2).reshape(cache.shape.map((length, at) => (at === 0 ? length : 1)));

  return scatter(
    cache,
    isCircular(call) ? starts.remainder(room).add(steps).remainder(room) : starts.add(steps),
    update,
    axis,
  );
}

export const scatters: Operators = {
  Scatter: { run: scatterElements },
  ScatterElements: { refuse: reading(reductionOf), run: scatterElements },
  ScatterND: { refuse: reading(reductionOf), run: scatterND },
  TensorScatter: { refuse: reading(isCircular), run: updateCache },
};
