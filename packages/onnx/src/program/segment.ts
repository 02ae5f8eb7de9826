// A step that is one compiled function.

import { compile, type CompiledFunction, type Tensor } from "@samebit/core";
import { tensorOf } from "../values/transfer.js";
import { mapTensors, onDevice, withOwnHandles, type TensorValue, type Value } from "../values/value.js";
import type { Analysis } from "./analysis.js";
import type { Step } from "./steps.js";
import { lookupIn, traceInstructions, type Context, type Lookup } from "./trace.js";

export type Segment = CompiledFunction<[inputs: Value[]], Value[]>;

/** `onTrace` sees the stand-ins of each trace. */
export function compileSegment(
  { inputs, instructions, outputs }: Step,
  analysis: Analysis,
  context: Context,
  onTrace: (lookup: Lookup) => void,
): Segment {
  return compile((given: Value[]) => {
    const values = new Map(inputs.map((name, at) => [name, given[at] as Value]));
    const lookup = lookupIn(values, analysis, context);
    traceInstructions(instructions, values, lookup, context);
    onTrace(lookup);
    return outputs.map((name) => withOwnHandles(lookup(name) as Value));
  });
}

/** Host values that the step does not need as such are uploaded, so that its trace holds for any. */
export function replay(
  segment: Segment,
  { inputs, known }: Step,
  lookup: Lookup,
  { runtime }: Context,
): Value[] {
  const uploads: Tensor[] = [];
  const withoutData = (value: TensorValue, name: string): TensorValue => {
    if (!value.data) return value;
    const tensor = tensorOf(runtime, value, name);
    if (!value.tensor) uploads.push(tensor);
    return onDevice(tensor, value.type);
  };
  try {
    return segment(
      inputs.map((name) => {
        const value = lookup(name) as Value;
        return known.has(name) ? value : mapTensors(value, (item) => withoutData(item, name));
      }),
    );
  } finally {
    for (const tensor of uploads) tensor.dispose();
  }
}
