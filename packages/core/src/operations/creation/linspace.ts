// NumPy computes these in f64 whatever the type, and a device may have no f64. So the host computes them.

import { invalid } from "../../errors.js";
import { checkShape } from "../../graph/layout.js";
import { fitNumber } from "../../memory/host-data.js";
import type { Runtime, Tensor, TensorType } from "../../tensor/tensor.js";
import { defineComposite } from "../define.js";
import { INTEGERS, NUMBERS, type NumberDType } from "../types.js";
import type { CreationOptions } from "./creation.js";

export interface LinspaceOptions<T extends NumberDType> extends CreationOptions<T> {
  /** Whether `stop` is the last element (true), or one step past it. */
  readonly endpoint?: boolean | undefined;
}

type Given = [Runtime, start: number, stop: number, count: number, LinspaceOptions<NumberDType>];

/** It bounds the host's time and memory. */
const MAX_COUNT = 2 ** 27;

const isInteger = (dtype: NumberDType): boolean => INTEGERS.some((type) => type === dtype);

/** A function from an element's place to its value. */
function elementsOf(
  ...[, start, stop, count, { dtype = "f32", endpoint = true }]: Given
): (at: number) => number {
  const [span, steps] = [stop - start, endpoint ? count - 1 : count];
  const step = span / steps;
  function exact(at: number): number {
    if (at === 0) return start;
    if (at === steps) return stop;
    return (step === 0 ? (at / steps) * span : at * step) + start;
  }
  return isInteger(dtype) ? (at) => Math.floor(exact(at)) : exact;
}

function infer(...given: Given): TensorType {
  const [, start, stop, count, { dtype = "f32" }] = given;
  if (!NUMBERS.includes(dtype))
    throw invalid("linspace", `the type must be one of ${NUMBERS.join(", ")}, not ${dtype}`);
  if (!Number.isFinite(stop - start))
    throw invalid("linspace", "`start`, `stop` and the distance between them must be finite");
  if (count > MAX_COUNT)
    throw invalid("linspace", `\`count\` is ${count}, and must be at most 2^27; use \`arange\``);
  if (count > 0) for (const at of [0, count - 1]) fitNumber("linspace", dtype, elementsOf(...given)(at));
  return { dtype, shape: checkShape("linspace", [count]) };
}

/** `count` evenly spaced values from `start` to `stop`, with NumPy's bits. Integers are rounded down. */
export const linspace: <T extends NumberDType = "f32">(
  runtime: Runtime,
  start: number,
  stop: number,
  count: number,
  options?: LinspaceOptions<T>,
) => Tensor<NoInfer<T>> = defineComposite({
  name: "linspace",
  summary:
    "`count` (at most 2²⁷) evenly spaced values, computed in f64 as NumPy's are. `stop` is the last unless `endpoint` is false. `dtype` is f32 by default",
  types: NUMBERS,
  takesRuntime: true,
  parameters: { start: "number", stop: "number", count: "length" },
  options: { endpoint: "flag", dtype: "dtype" },
  infer,
  compute(...given: Given) {
    const [runtime, , , count] = given;
    const [{ dtype, shape }, element] = [infer(...given), elementsOf(...given)];
    const values = dtype === "f32" ? new Float32Array(count) : new Float64Array(count);
    for (let at = 0; at < count; at++) values[at] = element(at);
    return runtime.tensor(values, shape, { dtype });
  },
});
