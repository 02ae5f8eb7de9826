// Operators that make a tensor from shapes and a few numbers.

import {
  arange,
  broadcastTo,
  eye,
  oneHot,
  reshape,
  where,
  type NumberDType,
  type Tensor,
} from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { typeName } from "../../format/types.js";
import { checkFitsDevice, tensorOf } from "../../values/transfer.js";
import { deviceType, elementCount, formatShape, isElementType, known, onDevice } from "../../values/value.js";
import type { ElementType, Known, TensorValue } from "../../values/value.js";
import { checkLengths } from "../axes.js";
import type { Call } from "../call.js";
import { broadcast, reshaped } from "../folding/layout.js";
import { fromScalars, roundStep, scalarsOf, type Scalar } from "../folding/scalars.js";
import type { Operators } from "../operator.js";
import { commonType, isFloat, type Indices } from "../types.js";

/** A view of one scalar, so it takes no memory. */
export const filled = ({ runtime }: Call, scalar: Known, shape: readonly number[]): TensorValue =>
  onDevice(broadcastTo(tensorOf(runtime, scalar), shape), scalar.type);

function fillingOf({ attributes }: Call): Known {
  const value = attributes.tensor("value", known("f32", [], [0]));
  if (value.data.length !== 1)
    throw invalidInput(`the value must have one element, and is ${formatShape(value.shape)}`);
  return reshaped(value, []);
}

interface Range {
  readonly type: ElementType;
  readonly count: number;
  readonly at: (index: number) => Scalar;
}

function rangeOf(call: Call): Range {
  const type = commonType(call);
  const [start, limit, delta] = [0, 1, 2].map((at) => call.number(at)) as [number, number, number];
  if (delta === 0 || ![start, limit, delta].every(Number.isFinite))
    throw invalidInput(`there is no range from ${start} to ${limit} in steps of ${delta}`);
  if (isFloat(type)) {
    const at = (index: number): number => roundStep(type, roundStep(type, index * delta) + start);
    return { type, count: Math.max(Math.ceil((limit - start) / delta), 0), at };
  }
  const [first, end, step] = [0, 1, 2].map((at) => scalarsOf(call.known(at))[0]) as [bigint, bigint, bigint];
  const count = (end - first + step - (step > 0n ? 1n : -1n)) / step;
  return { type, count: Math.max(Number(count), 0), at: (index) => first + BigInt(index) * step };
}

function range(call: Call): Tensor {
  const { type, count, at } = rangeOf(call);
  const dtype = deviceType(type) as NumberDType;
  const [start, end, step] = [call.number(0), call.number(1), call.number(2)];
  if (isFloat(type)) return arange(call.runtime, { start, end, step }, { dtype });
  if (count === 0) return arange(call.runtime, 0, { dtype });
  checkFitsDevice(fromScalars(type, [2], (index) => at(index * (count - 1))));
  const fitting = count > 1 ? step : 1;
  return arange(call.runtime, { start, end: start + count * fitting, step: fitting }, { dtype });
}

const eyeType = ({ attributes }: Pick<Call, "attributes">): string | undefined =>
  attributes.has("dtype") ? typeName(attributes.int("dtype")) : undefined;

function eyeLike(call: Call): TensorValue {
  const shape = call.shape(0);
  if (shape.length !== 2) throw invalidInput(`the input must have two axes, and is ${formatShape(shape)}`);
  const [rows, columns] = shape as [number, number];
  const type = (eyeType(call) ?? call.type(0)) as ElementType;
  const diagonal = Math.min(Math.max(call.attributes.int("k", 0), -rows), columns);
  return onDevice(eye(call.runtime, rows, { columns, diagonal, dtype: deviceType(type) }), type);
}

function oneHotValues(call: Call): TensorValue {
  const given = call.tensor(0);
  const indices =
    given.dtype === "i32"
      ? (given as Indices)
      : (given.dtype === "u32" ? given.cast("f32") : given).cast("i32");
  const options = { axis: call.attributes.int("axis", -1), dtype: "bool", outOfRange: "zero" } as const;
  const values = reshape(call.tensor(2), [2]);
  const isOn = oneHot(indices, Math.trunc(call.number(1)), options);
  return onDevice(where(isOn, values.at(1), values.at(0)), call.type(2));
}

export const creation: Operators = {
  Shape: {
    givesKnown: true,
    run(call) {
      const lengths = call
        .shape(0)
        .slice(call.attributes.int("start", 0), call.attributes.int("end", Infinity));
      return known("i64", [lengths.length], lengths);
    },
  },
  Size: { givesKnown: true, run: (call) => known("i64", [], [elementCount(call.shape(0))]) },
  ConstantOfShape: {
    known: [0],
    grows: true,
    run: (call) => filled(call, fillingOf(call), checkLengths(call.numbers(0))),
    fold: (call) => broadcast(fillingOf(call), checkLengths(call.numbers(0))),
  },
  Range: {
    known: [0, 1, 2],
    grows: true,
    refuse({ attributes }) {
      const type = typeName(attributes.int("stash_type", 1));
      return type === "f32" ? undefined : `computed in ${type}`;
    },
    run: range,
    fold(call) {
      const { type, count, at } = rangeOf(call);
      return fromScalars(type, [count], at);
    },
  },
  EyeLike: {
    refuse(node) {
      const type = eyeType(node);
      return type === undefined || isElementType(type) ? undefined : `of ${type}`;
    },
    run: eyeLike,
  },
  OneHot: { known: [1], run: oneHotValues },
};
