// Windows and mel filters. The host finds them in f64 by correctly rounded steps.

import { cast } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { typeName } from "../../format/types.js";
import {
  deviceType,
  isElementType,
  onDevice,
  type ElementType,
  type TensorValue,
} from "../../values/value.js";
import type { Call } from "../call.js";
import type { Operator, Operators } from "../operator.js";
import { isFloat } from "../types.js";
import { checkTable, positive } from "./checks.js";
import { cosTurns } from "./turns.js";

const typeOf = ({ attributes }: Call | Node): string => typeName(attributes.int("output_datatype", 1));

const refuse = (node: Node): string | undefined =>
  isElementType(typeOf(node)) ? undefined : `to ${typeOf(node)}`;

function result(call: Call, values: Float64Array, shape: readonly number[]): TensorValue {
  const type = typeOf(call) as ElementType;
  if (isFloat(type)) return onDevice(call.runtime.tensor(values, shape, { dtype: type }));
  return onDevice(cast(call.runtime.tensor(values, shape, { dtype: "f32" }), deviceType(type)), type);
}

/** `a₀ − a₁·cos(θ) + a₂·cos(2θ)`. */
function cosineWindow(a0: number, a1: number, a2 = 0): Operator {
  function run(call: Call): TensorValue {
    const size = call.number(0);
    if (size < 0) throw invalidInput(`the size must not be negative, as ${size} is`);
    checkTable(size);
    const period = call.attributes.flag("periodic", true) ? size : size - 1;
    const values = new Float64Array(size).map(
      (_, at) => a0 - a1 * cosTurns(at, period) + a2 * cosTurns(2 * at, period),
    );
    return result(call, values, [size]);
  }
  return { run, refuse, known: [0] };
}

function power(base: number, exponent: number): number {
  if (exponent === 0) return 1;
  const half = power(base, Math.floor(exponent / 2));
  return exponent % 2 === 0 ? half * half : half * half * base;
}

/** By bisection, for a value of at least 1. */
function root(value: number, degree: number): number {
  let [low, high] = [1, value];
  for (let middle = (low + high) / 2; low < middle && middle < high; middle = (low + high) / 2)
    if (power(middle, degree) <= value) low = middle;
    else high = middle;
  return low;
}

/** Equal steps in mels are equal ratios of the frequency plus 700 Hz. ONNX's last corner is one step below the upper edge. */
function melWeightMatrix(call: Call): TensorValue {
  const [filters = 1, length = 1, rate = 1] = ["num_mel_bins", "dft_length", "sample_rate"].map((name, at) =>
    positive(name, call.number(at)),
  );
  const [lowHertz, highHertz, bins] = [call.number(3), call.number(4), Math.floor(length / 2) + 1];
  const binOf = (hertz: number): number => Math.floor(((length + 1) * hertz) / rate);
  checkTable(bins * filters);
  if (!(lowHertz >= 0 && lowHertz <= highHertz && highHertz < Infinity))
    throw invalidInput(
      `the edges, ${lowHertz} and ${highHertz} Hz, must be finite, in order, and not negative`,
    );
  const ratio = root((highHertz + 700) / (lowHertz + 700), filters + 2);
  const corner = (at: number): number => binOf((lowHertz + 700) * power(ratio, at) - 700);
  if (corner(filters) >= bins || corner(filters + 1) > bins)
    throw invalidInput(`the upper edge, ${highHertz} Hz, lies past half of the sample rate`);
  const weights = new Float64Array(bins * filters);
  for (let filter = 0; filter < filters; filter++) {
    const [low, centre, high] = [corner(filter), corner(filter + 1), corner(filter + 2)];
    for (let bin = low; bin < high; bin++)
      weights[bin * filters + filter] =
        bin < centre ? (bin - low) / (centre - low) : (high - bin) / (high - centre);
    weights[centre * filters + filter] = 1;
  }
  return result(call, weights, [bins, filters]);
}

export const filters: Operators = {
  HannWindow: cosineWindow(0.5, 0.5),
  HammingWindow: cosineWindow(25 / 46, 21 / 46),
  BlackmanWindow: cosineWindow(0.42, 0.5, 0.08),
  MelWeightMatrix: { run: melWeightMatrix, refuse, known: [0, 1, 2, 3, 4] },
};
