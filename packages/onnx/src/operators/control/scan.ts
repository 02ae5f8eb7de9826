import { slice, squeeze, type Runtime } from "@samebit/core";
import { damaged, invalidInput } from "../../errors.js";
import { tensorOf } from "../../values/transfer.js";
import { disposeValue, isSequence, onDevice, withOwnHandles } from "../../values/value.js";
import type { TensorValue, Value } from "../../values/value.js";
import type { Call } from "../call.js";
import type { Operator, Subgraphs } from "../operator.js";
import { repeat, stacked } from "./turns.js";

/** The values, all on the device, for as long as `body` runs. */
async function onDeviceFor<T>(
  runtime: Runtime,
  values: readonly TensorValue[],
  body: (values: TensorValue[]) => Promise<T>,
): Promise<T> {
  const held = runtime.scope(() =>
    values.map((value) => withOwnHandles(onDevice(tensorOf(runtime, value), value.type)) as TensorValue),
  );
  try {
    return await body(held);
  } finally {
    disposeValue(held);
  }
}

function itemOf(runtime: Runtime, value: TensorValue, axis: number, start: number): TensorValue {
  return onDevice(
    runtime.scope(() => squeeze(slice(tensorOf(runtime, value), { axis, start, length: 1 }), axis)),
    value.type,
  );
}

function commonLength(lengths: readonly (number | undefined)[]): number {
  const [length] = lengths;
  if (length === undefined || lengths.some((other) => other !== length))
    throw invalidInput(
      `its inputs must have one length to go through, and have ${lengths.map((other) => other ?? "none").join(", ")}`,
    );
  return length;
}

async function withItems(items: readonly TensorValue[], run: () => Promise<Value[]>): Promise<Value[]> {
  try {
    return await run();
  } finally {
    disposeValue(items);
  }
}

function scan(
  { runtime, attributes, opset }: Call,
  subgraphs: Subgraphs,
  inputs: readonly TensorValue[],
): Promise<Value[]> {
  const body = attributes.graph("body");
  const stateCount = inputs.length - attributes.int("num_scan_inputs");
  if (stateCount < 0 || stateCount >= inputs.length || stateCount > body.outputs.length)
    throw damaged("num_scan_inputs does not suit its inputs and its graph");
  const option = (name: string, at: number): number => attributes.ints(name, [])[at] ?? 0;
  const scanned = inputs.slice(stateCount);
  const length = commonLength(scanned.map(({ shape }, at) => shape.at(option("scan_input_axes", at))));
  return repeat(
    runtime,
    inputs.slice(0, stateCount),
    body.outputs.length - stateCount,
    async (state, index) => {
      if (index === length) return undefined;
      const items = scanned.map((value, at) => {
        const isReversed = option(opset < 9 ? "directions" : "scan_input_directions", at) !== 0;
        return itemOf(runtime, value, option("scan_input_axes", at), isReversed ? length - 1 - index : index);
      });
      return withItems(items, () => subgraphs.run("body", [...state, ...items]));
    },
    (state, outputs) => [
      ...state.map(withOwnHandles),
      ...outputs.map((items, at) =>
        stacked(
          runtime,
          option("scan_output_directions", at) ? items.toReversed() : items,
          option("scan_output_axes", at),
          body.outputs[stateCount + at],
        ),
      ),
    ],
  );
}

/** Before opset 9, every input and output has a batch axis first. */
function scanBatch(call: Call, subgraphs: Subgraphs, inputs: readonly TensorValue[]): Promise<Value[]> {
  const { runtime } = call;
  const { outputs: declared } = call.attributes.graph("body");
  const count = commonLength(inputs.map(({ shape }) => shape[0]));
  return repeat(
    runtime,
    [],
    declared.length,
    async (_, index) => {
      if (index === count) return undefined;
      const items = inputs.map((value) => itemOf(runtime, value, 0, index));
      return withItems(items, () => scan(call, subgraphs, items));
    },
    (_, outputs) => outputs.map((items, at) => stacked(runtime, items, 0, declared[at])),
  );
}

export const Scan: Operator = {
  refuse: ({ opset, inputs }) => (opset < 9 && inputs[0] ? "with sequence_lens" : undefined),
  control(call, subgraphs) {
    const isBatched = call.opset < 9;
    const values = [...call.inputs.keys()].slice(Number(isBatched)).map((at) => call.value(at));
    return onDeviceFor(call.runtime, values, (inputs) =>
      (isBatched ? scanBatch : scan)(call, subgraphs, inputs),
    );
  },
};

export const SequenceMap: Operator = {
  control(call, subgraphs) {
    const inputs = call.inputs.map((value) => value ?? null);
    const length = commonLength(
      [call.sequence(0), ...inputs.filter(isSequence)].map((items) => items.length),
    );
    return repeat(
      call.runtime,
      [],
      call.attributes.graph("body").outputs.length,
      async (_, index) =>
        index === length
          ? undefined
          : subgraphs.run(
              "body",
              inputs.map((value) => (isSequence(value) ? (value[index] as TensorValue) : value)),
            ),
      (_, outputs) => outputs.map(withOwnHandles),
    );
  },
};
