// A model's outputs depend on its inputs alone, so a random node draws the same numbers in every run.

import {
  cast,
  deriveSeed,
  less,
  randomCategorical,
  randomNormal,
  randomUniform,
  type Tensor,
} from "@samebit/core";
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
import { isFloat, type Floats } from "../types.js";
import { positive, shapeAs } from "./checks.js";
import { asType, floatsAt, wideAt, wideType } from "./floats.js";

/** The bits of the node's `seed` as an f32. Without one, the name of its first output gives each node numbers of its own. */
function seedOf({ attributes, node }: Call): number | bigint {
  if (!attributes.has("seed")) return deriveSeed(0, node.outputs[0] ?? "");
  const seed = attributes.float("seed");
  // Engines differ in the bits that they give a NaN.
  return Number.isNaN(seed) ? 0 : (new Uint32Array(Float32Array.of(seed).buffer)[0] ?? 0);
}

const declaredType = ({ attributes }: Call | Node): string | undefined =>
  attributes.has("dtype") ? typeName(attributes.int("dtype")) : undefined;

/** An element's number depends on its place in the whole batch. */
function drawing(accepts: (type: string) => boolean, run: (call: Call) => Tensor | TensorValue): Operator {
  const refuse = (node: Node): string | undefined => {
    const type = declaredType(node);
    return type === undefined || accepts(type) ? undefined : `to ${type}`;
  };
  return { run, refuse, mixesBatch: true, isRandom: true };
}

type Distribution = (call: Call, shape: readonly number[], dtype: Floats["dtype"]) => Floats;

const normal: Distribution = (call, shape, dtype) =>
  randomNormal(call.runtime, shape, { seed: seedOf(call), dtype: wideType(dtype) })
    .mul(call.attributes.float("scale", 1))
    .add(call.attributes.float("mean", 0));

const uniform: Distribution = (call, shape, dtype) => {
  const [low, high] = [call.attributes.float("low", 0), call.attributes.float("high", 1)];
  return asType(randomUniform(call.runtime, shape, { seed: seedOf(call), dtype }), wideType(dtype))
    .mul(high - low)
    .add(low);
};

/** The shape and the default type are those of the input, if the node has one. */
const floats = (distribution: Distribution): Operator =>
  drawing(isFloat, (call) => {
    const { type, shape } = call.has(0)
      ? call.value(0)
      : { type: "f32", shape: call.attributes.ints("shape") };
    const dtype = declaredType(call) ?? type;
    if (!isFloat(dtype))
      throw invalidInput(`it gives floats, so an input of ${dtype} needs the attribute dtype`);
    return asType(distribution(call, shape, dtype), dtype);
  });

function bernoulli(call: Call): TensorValue {
  const [chances, type] = [wideAt(call, 0), (declaredType(call) ?? call.type(0)) as ElementType];
  const draws = randomUniform(call.runtime, chances.shape, { seed: seedOf(call), dtype: chances.dtype });
  return onDevice(cast(less(draws, chances), deviceType(type)), type);
}

function multinomial(call: Call): TensorValue {
  shapeAs(call, 0, ["batch", "classes"]);
  const samples = positive("sample_size", call.attributes.int("sample_size", 1));
  return onDevice(
    randomCategorical(floatsAt(call, 0), { seed: seedOf(call), samples }),
    declaredType(call) === "i64" ? "i64" : "i32",
  );
}

export const random: Operators = {
  RandomNormal: floats(normal),
  RandomNormalLike: floats(normal),
  RandomUniform: floats(uniform),
  RandomUniformLike: floats(uniform),
  Bernoulli: drawing(isElementType, bernoulli),
  Multinomial: drawing((type) => type === "i32" || type === "i64", multinomial),
};
