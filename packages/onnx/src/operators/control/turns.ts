// What the operators that loop have in common. They run between schedules, so they free what they make.

import { stack, zeros, type Runtime, type Tensor } from "@samebit/core";
import { damaged, OnnxError } from "../../errors.js";
import type { ValueInfo } from "../../format/graph.js";
import { tensorOf } from "../../values/transfer.js";
import { deviceType, disposeValue, isSequence, onDevice } from "../../values/value.js";
import type { ElementType, TensorValue, Value } from "../../values/value.js";

/** A damaged file must not keep a process for ever. */
const MAX_TURNS = 1 << 20;

export function checkTurnCount(count: number): void {
  if (count > MAX_TURNS) throw new OnnxError("too-large", `a loop may take at most ${MAX_TURNS} turns`);
}

/** One turn. It is given the state, and gives the next state followed by its own outputs, or nothing to stop. */
export type Turn = (state: readonly Value[], index: number) => Promise<Value[] | undefined>;

/** `finish` takes the last state and, for each further output, the values of all turns. It must give new handles. */
export async function repeat(
  runtime: Runtime,
  initial: readonly Value[],
  outputCount: number,
  turn: Turn,
  finish: (state: readonly Value[], outputs: readonly TensorValue[][]) => Value[],
): Promise<Value[]> {
  const outputs = Array.from({ length: outputCount }, (): TensorValue[] => []);
  let state = initial;
  const freeState = (): void => (state === initial ? undefined : state.forEach(disposeValue));
  try {
    for (let index = 0; ; index++) {
      checkTurnCount(index);
      const results = await turn(state, index);
      if (!results) return runtime.scope(() => finish(state, outputs));
      freeState();
      state = results;
      const own = results.slice(initial.length);
      if (results.length !== initial.length + outputCount || own.some((value) => !value || isSequence(value)))
        throw damaged(
          `its graph must give ${initial.length} values of state, and then ${outputCount} tensors`,
        );
      for (const [at, value] of own.entries()) outputs[at]?.push(value as TensorValue);
      state = results.slice(0, initial.length);
      await runtime.ready();
    }
  } finally {
    freeState();
    outputs.forEach(disposeValue);
  }
}

/** With no turns, the body's declaration gives the type, and an open length is 0. */
export function stacked(
  runtime: Runtime,
  items: readonly TensorValue[],
  axis: number,
  declared: ValueInfo | undefined,
): TensorValue {
  const type = items[0]?.type ?? ((declared?.type ?? "f32") as ElementType);
  const tensors = items.map((item): Tensor => tensorOf(runtime, item));
  if (tensors.length > 0) return onDevice(stack(tensors, { axis }), type);
  const shape = (declared?.shape ?? []).map((length) => (typeof length === "number" ? length : 0));
  return onDevice(
    zeros(runtime, shape.toSpliced(axis < 0 ? axis + shape.length + 1 : axis, 0, 0), {
      dtype: deviceType(type),
    }),
    type,
  );
}
