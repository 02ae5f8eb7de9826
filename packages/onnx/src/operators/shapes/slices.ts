// Cutting tensors, and joining them.

import { concat, slice, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount, formatShape, HOST_ARRAYS, type Known } from "../../values/value.js";
import { axisOf, checkLengths, listOf, normaliseAxes, normaliseAxis, stridesOf } from "../axes.js";
import type { Call } from "../call.js";
import { strided } from "../folding/layout.js";
import { foldedCount } from "../folding/scalars.js";
import type { Operators } from "../operator.js";
import { commonType } from "../types.js";

/** Elements that all lie within an axis. */
export interface Cut {
  readonly axis: number;
  readonly start: number;
  readonly count: number;
  readonly step: number;
}

export function cutTensor(x: Tensor, cuts: readonly Cut[]): Tensor {
  const ranges = cuts.map(({ axis, start, count, step }) => {
    if (count <= 1) return { axis, start: count === 0 ? 0 : start, length: count };
    const end = start + count * step;
    return { axis, start, end: end < 0 ? undefined : end, step };
  });
  return slice(x, ranges);
}

function cutKnown(x: Known, cuts: readonly Cut[]): Known {
  const [shape, strides] = [[...x.shape], stridesOf(x.shape)];
  let offset = 0;
  for (const { axis, start, count, step } of cuts) {
    const stride = strides[axis] ?? 0;
    offset += start * stride;
    [shape[axis], strides[axis]] = [count, stride * step];
  }
  return strided(x, shape, strides, offset);
}

const clamped = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);

function sliceCuts(call: Call): Cut[] {
  const shape = call.shape(0);
  const [starts, ends] = [
    listOf(call, "starts", 1) ?? call.numbers(1),
    listOf(call, "ends", 2) ?? call.numbers(2),
  ];
  const axes = normaliseAxes(listOf(call, "axes", 3) ?? [...starts.keys()], shape.length);
  const steps = call.has(4) ? call.numbers(4) : starts.map(() => 1);
  if ([starts, ends, steps].some(({ length }) => length !== axes.length))
    throw invalidInput("the starts, ends, axes and steps must be equally many");
  return axes.map((axis, at) => {
    const [length = 0, step = 1] = [shape[axis], steps[at]];
    if (step === 0) throw invalidInput("a step must not be 0");
    const [start = 0, end = 0] = [starts[at], ends[at]].map((place = 0) =>
      place < 0 ? place + length : place,
    );
    const most = step > 0 ? length : length - 1;
    const first = clamped(start, 0, most);
    return {
      axis,
      start: first,
      count: Math.max(Math.ceil((clamped(end, step > 0 ? 0 : -1, most) - first) / step), 0),
      step,
    };
  });
}

/** One cut for each part. */
export function partsOf(shape: readonly number[], axis: number, lengths: readonly number[]): Cut[] {
  let end = 0;
  const cuts = checkLengths(lengths).map((count) => ({
    axis,
    start: (end += count) - count,
    count,
    step: 1,
  }));
  if (end === shape[axis]) return cuts;
  throw invalidInput(`parts of ${formatShape(lengths)} do not make up axis ${axis} of ${formatShape(shape)}`);
}

function splitCuts(call: Call): Cut[] {
  const [shape, axis, { outputs }] = [call.shape(0), axisOf(call, 0), call.node];
  const length = shape[axis] ?? 0;
  const even = Math.ceil(length / outputs.length);
  const given = listOf(call, "split", 1) ?? [];
  const lengths = given.length > 0 ? given : outputs.map((_, at) => clamped(length - at * even, 0, even));
  if (lengths.length !== outputs.length)
    throw invalidInput(`it has ${outputs.length} outputs for ${lengths.length} parts`);
  return partsOf(shape, axis, lengths);
}

/** The inputs that are joined, and the axis. As in onnxruntime, an empty one is left out whatever its shape. */
function joined(call: Call): [places: number[], axis: number] {
  commonType(call);
  const all = [...call.inputs.keys()];
  const full = all.filter((at) => !call.shape(at).includes(0));
  return [
    full.length > 0 ? full : all,
    normaliseAxis(call.attributes.int("axis"), call.shape(full[0] ?? 0).length),
  ];
}

function concatKnown(parts: readonly Known[], axis: number): Known {
  const [{ type, shape: first }] = parts as [Known];
  const other = parts.find(
    ({ shape }) =>
      shape.length !== first.length || shape.some((length, at) => at !== axis && length !== first[at]),
  );
  if (other)
    throw invalidInput(
      `the shapes ${formatShape(first)} and ${formatShape(other.shape)} may differ only along axis ${axis}`,
    );
  const shape = first.with(
    axis,
    parts.reduce((total, part) => total + (part.shape[axis] ?? 0), 0),
  );
  const data = new HOST_ARRAYS[type](foldedCount(shape));
  for (let [row, end] = [0, 0]; end < data.length; row++)
    for (const part of parts) {
      const width = elementCount(part.shape.slice(axis));
      data.set(part.data.subarray(row * width, (row + 1) * width) as never, end);
      end += width;
    }
  return { type, shape, data };
}

export const slices: Operators = {
  Slice: {
    known: [1, 2, 3, 4],
    run: (call) => cutTensor(call.tensor(0), sliceCuts(call)),
    fold: (call) => cutKnown(call.known(0), sliceCuts(call)),
  },
  Split: {
    known: [1],
    run(call) {
      const x = call.tensor(0);
      return splitCuts(call).map((cut) => cutTensor(x, [cut]));
    },
    fold: (call) => splitCuts(call).map((cut) => cutKnown(call.known(0), [cut])),
  },
  Concat: {
    joins: true,
    run(call) {
      if (call.inputs.length === 1) return call.value(0);
      const [places, axis] = joined(call);
      return concat(
        places.map((at) => call.tensor(at)),
        axis,
      );
    },
    fold(call) {
      const [places, axis] = joined(call);
      return concatKnown(
        places.map((at) => call.known(at)),
        axis,
      );
    },
  },
};
