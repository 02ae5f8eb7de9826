// onnxruntime's fused norms. f16 and bf16 are summed and normalised in f32.

import { cast, gather, layerNorm, mean, reshape, rmsNorm, slice, sum, zeros } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { onDevice } from "../../values/value.js";
import type { Call } from "../call.js";
import { norms as layerNorms } from "../layers/norms.js";
import type { Operator, Operators } from "../operator.js";
import { asType, floatsAt, indicesOf, lengthOf, optionalFloats, widened, type Floats } from "./inputs.js";

function parameter(call: Call, at: number, { dtype }: Floats): Floats | undefined {
  const given = optionalFloats(call, at);
  return given && asType(reshape(given, [given.size]), dtype);
}

const meanOf = (x: Floats): Floats => mean(x, { axis: -1, keepDims: true });
const inverseRoot = (x: Floats, epsilon: number): Floats => meanOf(x.square()).add(epsilon).rsqrt();

const { run: runRmsNorm, refuse: refuseRmsNorm } = layerNorms.RMSNormalization as Required<Operator>;

const simplified: Operator = {
  run: runRmsNorm,
  refuse: (node) => (node.outputs[1] ? "with the output inv_std_var" : refuseRmsNorm(node)),
};

function skipNorm(isCentred: boolean): Operator {
  return {
    run(call) {
      const { dtype } = floatsAt(call, 0);
      const epsilon = call.attributes.float("epsilon", 1e-12);
      const added = widened(floatsAt(call, 0)).add(widened(floatsAt(call, 1)));
      const bias = parameter(call, isCentred ? 4 : 3, added);
      const x = bias ? added.add(bias) : added;
      const weight = parameter(call, 2, x);
      const y = isCentred
        ? layerNorm(x, { weight, bias: parameter(call, 3, x), epsilon })
        : rmsNorm(x, { weight, epsilon });
      if (!call.wants(1) && !call.wants(2)) return [asType(y, dtype), undefined, undefined, asType(x, dtype)];
      const centre = isCentred ? meanOf(x) : zeros(call.runtime, x.shape.with(-1, 1), { dtype: x.dtype });
      return [asType(y, dtype), centre, inverseRoot(x.sub(centre), epsilon), asType(x, dtype)];
    },
  };
}

const embed: Operator = {
  run(call) {
    const [ids, places] = [indicesOf(call, 0), floatsAt(call, 3)];
    const tokens = lengthOf(ids, 1);
    if (!call.has(8) && tokens > lengthOf(places, 0))
      throw invalidInput(`there are ${tokens} tokens, and the model has ${lengthOf(places, 0)} positions`);
    const x = [
      gather(floatsAt(call, 2), ids),
      call.has(8) ? gather(places, indicesOf(call, 8)) : slice(places, { end: tokens }),
      ...(call.has(1) && call.has(4) ? [gather(floatsAt(call, 4), indicesOf(call, 1))] : []),
    ]
      .map(widened)
      .reduce((total, term) => total.add(term));
    const epsilon = call.attributes.float("epsilon", 1e-12);
    const y = layerNorm(x, { weight: parameter(call, 5, x), bias: parameter(call, 6, x), epsilon });
    const lengths = call.has(7)
      ? sum(cast(indicesOf(call, 7).eq(1), "i32"), 1)
      : zeros(call.runtime, [lengthOf(ids, 0)], { dtype: "i32" });
    return [asType(y, places.dtype), onDevice(lengths), asType(x, places.dtype)];
  },
};

export const norms: Operators = {
  SimplifiedLayerNormalization: simplified,
  "com.microsoft.SkipLayerNormalization": skipNorm(true),
  "com.microsoft.SkipSimplifiedLayerNormalization": skipNorm(false),
  "com.microsoft.EmbedLayerNormalization": embed,
};
