// Sequences and optionals. Only their tensors are on the device, so most of these launch nothing.

import { concat, squeeze, stack } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { typeName } from "../../format/types.js";
import { tensorOf } from "../../values/transfer.js";
import { isElementType, known, onDevice, withOwnHandles } from "../../values/value.js";
import type { Sequence, TensorValue, Value } from "../../values/value.js";
import { axisOf } from "../axes.js";
import type { Call } from "../call.js";
import type { Operator, Operators } from "../operator.js";
import { cutTensor, partsOf } from "../shapes/slices.js";
import { commonType } from "../types.js";

const MAX_PARTS = 65_536;

/** Counted from the start. It may be at most `last`, which is also the default. */
function positionOf(call: Call, at: number, last: number): number {
  const { length } = call.sequence(0);
  const given = call.has(at) ? call.number(at) : last;
  if (given >= -length && given <= last) return given < 0 ? given + length : given;
  throw invalidInput(`the position ${given} lies outside a sequence of ${length}`);
}

const lastOrGiven = (call: Call): number => positionOf(call, 1, call.sequence(0).length - 1);

/** The input `at` is the position. It only moves handles, which needs no trace. */
const byPosition = (at: number, result: (call: Call) => Value): Operator => ({
  known: [at],
  variesByTurn: true,
  run: (call) => [result(call)],
  control: (call) => Promise.resolve([withOwnHandles(result(call))]),
});

function inserted(call: Call): Sequence {
  const [sequence, item] = [call.sequence(0), call.value(1)];
  const type = sequence[0]?.type ?? item.type;
  if (type !== item.type) throw invalidInput(`a sequence of ${type} cannot take ${item.type}`);
  return sequence.toSpliced(positionOf(call, 2, sequence.length), 0, item);
}

function partLengths(call: Call, length: number): number[] {
  if (call.has(1) && call.shape(1).length > 0) return call.numbers(1);
  const each = call.has(1) ? call.number(1) : 1;
  const count = Math.ceil(length / each);
  if (each < 1 || count > MAX_PARTS)
    throw invalidInput(`an axis of ${length} cannot be cut into at most ${MAX_PARTS} parts of ${each}`);
  return Array.from({ length: count }, (_, at) => Math.min(each, length - at * each));
}

function splitToSequence(call: Call): Sequence {
  const [x, axis] = [call.tensor(0), axisOf(call, 0)];
  const keepsAxis = call.has(1) || call.attributes.flag("keepdims", true);
  return partsOf(x.shape, axis, partLengths(call, x.shape[axis] ?? 0)).map((cut) => {
    const part = cutTensor(x, [cut]);
    return onDevice(keepsAxis ? part : squeeze(part, axis), call.type(0));
  });
}

function concatFromSequence(call: Call): TensorValue {
  const sequence = call.sequence(0);
  if (!sequence[0]) throw invalidInput("the sequence is empty");
  const join = call.attributes.flag("new_axis") ? stack : concat;
  return onDevice(
    join(
      sequence.map((item) => tensorOf(call.runtime, item)),
      call.attributes.int("axis"),
    ),
    sequence[0].type,
  );
}

export const sequences: Operators = {
  SequenceEmpty: {
    refuse({ attributes }) {
      const type = typeName(attributes.int("dtype", 1));
      return isElementType(type) ? undefined : `of ${type}`;
    },
    run: () => [[]],
  },
  SequenceConstruct: {
    run(call) {
      commonType(call);
      return [call.inputs.map((_, at) => call.value(at))];
    },
  },
  SequenceLength: { givesKnown: true, run: (call) => known("i64", [], [call.sequence(0).length]) },
  SequenceAt: byPosition(1, (call) => call.sequence(0)[lastOrGiven(call)] as TensorValue),
  SequenceInsert: byPosition(2, inserted),
  SequenceErase: byPosition(1, (call) => call.sequence(0).toSpliced(lastOrGiven(call), 1)),
  SplitToSequence: { known: [1], run: (call) => [splitToSequence(call)] },
  ConcatFromSequence: { run: concatFromSequence },

  Optional: { run: (call) => [call.inputs[0] ?? null] },
  OptionalHasElement: { givesKnown: true, run: (call) => known("bool", [], [call.inputs[0] ? 1 : 0]) },
  OptionalGetElement: {
    run(call) {
      if (!call.inputs[0]) throw invalidInput("the optional is empty");
      return [call.inputs[0]];
    },
  },
};
