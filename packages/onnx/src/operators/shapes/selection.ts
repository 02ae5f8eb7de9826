// Operators whose results' shapes depend on values. They run between schedules, so that new values need no new trace.

import { gather, reshape, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { read } from "../../values/transfer.js";
import { elementCount, HOST_ARRAYS, known, onDevice, type HostData, type Known } from "../../values/value.js";
import { axisOf, stridesOf } from "../axes.js";
import type { Call } from "../call.js";
import type { Scalar } from "../folding/scalars.js";
import type { Operator, Operators } from "../operator.js";

function nonZeroPlaces(data: HostData): number[] {
  const places: number[] = [];
  for (let place = 0; place < data.length; place++) if (Number(data[place]) !== 0) places.push(place);
  return places;
}

function nonZero({ shape, data }: Known): Known[] {
  const places = nonZeroPlaces(data);
  const rows = stridesOf(shape).flatMap((stride, axis) =>
    places.map((place) => Math.floor(place / stride) % (shape[axis] ?? 1)),
  );
  return [known("i64", [shape.length, places.length], rows)];
}

/** NaN is last, and equals itself. */
function compareScalars(a: Scalar, b: Scalar): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function unique({ type, data, shape: given }: Known, call: Call): Known[] {
  const [shape, axis] = call.attributes.has("axis") ? [given, axisOf(call)] : [[data.length], 0];
  const [length = 0, inner] = [shape[axis], elementCount(shape.slice(axis + 1))];
  const size = elementCount(shape.with(axis, 1));
  const placeOf = (entry: number, at: number, count: number): number =>
    (Math.floor(at / inner) * count + entry) * inner + (at % inner);
  const element = (entry: number, at: number): Scalar => data[placeOf(entry, at, length)] as Scalar;
  const compare = (a: number, b: number): number => {
    let order = 0;
    for (let at = 0; at < size && order === 0; at++) order = compareScalars(element(a, at), element(b, at));
    return order;
  };

  const groups: [number, ...number[]][] = [];
  for (const entry of Array.from({ length }, (_, at) => at).sort(compare)) {
    const last = groups.at(-1);
    if (last && compare(last[0], entry) === 0) last.push(entry);
    else groups.push([entry]);
  }
  if (!call.attributes.flag("sorted", true)) groups.sort(([a], [b]) => a - b);

  const [values, inverse] = [new HOST_ARRAYS[type](size * groups.length), new Int32Array(length)];
  for (const [group, entries] of groups.entries()) {
    for (let at = 0; at < size; at++) values[placeOf(group, at, groups.length)] = element(entries[0], at);
    for (const entry of entries) inverse[entry] = group;
  }
  const lists = [groups.map(([first]) => first), inverse, groups.map((entries) => entries.length)];
  return [
    { type, shape: shape.with(axis, groups.length), data: values },
    ...lists.map((list) => known("i64", [list.length], list)),
  ];
}

function compress(condition: Known, call: Call): Tensor {
  const [x, axis] = call.attributes.has("axis")
    ? [call.tensor(0), axisOf(call)]
    : [reshape(call.tensor(0), [elementCount(call.shape(0))]), 0];
  const [places, length = 0] = [nonZeroPlaces(condition.data), x.shape[axis]];
  if ((places.at(-1) ?? -1) >= length)
    throw invalidInput(`the condition selects past the end of an axis of ${length}`);
  return gather(x, call.runtime.tensor(Int32Array.from(places)), { axis, outOfRange: "zero" });
}

/** It reads the input itself. Listing that as `known` would fold all the work before it, which may be large. */
const onHost = (compute: (x: Known, call: Call) => Known[]): Operator => ({
  fold: (call) => compute(call.known(0), call),
  control: async (call) => compute(await read(call.value(0)), call),
});

export const selection: Operators = {
  NonZero: onHost(nonZero),
  Unique: onHost(unique),
  Compress: {
    async control(call) {
      const condition = await read(call.value(1));
      return [
        onDevice(
          call.runtime.scope(() => compress(condition, call)),
          call.type(0),
        ),
      ];
    },
  },
};
