// The default domain's Attention.

import { pad, type Tensor } from "@samebit/core";
import { damaged } from "../../errors.js";
import { typeName } from "../../format/types.js";
import type { Call } from "../call.js";
import type { Operator, Results } from "../operator.js";
import { attend, causalAfter, withPast } from "./attend.js";
import { asType, floatsAt, indicesOf, lengthOf, mergeHeads, optionalFloats, splitHeads } from "./inputs.js";
import type { Floats } from "./inputs.js";

/** A mask that is shorter than the keys hides the rest. */
function paddedMask(mask: Tensor, keys: number): Tensor {
  const missing = keys - (mask.shape.at(-1) ?? keys);
  if (missing <= 0) return mask;
  const widths = mask.shape.map((_, axis): [number, number] => [
    0,
    axis === mask.shape.length - 1 ? missing : 0,
  ]);
  return pad(mask, widths, { value: mask.dtype === "bool" ? false : -Infinity });
}

function run(call: Call): Results {
  const { attributes } = call;
  const { dtype, shape } = floatsAt(call, 0);
  const isMerged = shape.length === 3;
  const split = (at: number, name: string): Floats =>
    isMerged ? splitHeads(floatsAt(call, at), attributes.int(name)) : floatsAt(call, at);
  if (call.has(4) !== call.has(5)) throw damaged("the past keys and values must be given together");
  const past = optionalFloats(call, 4);
  const presentKey = withPast(past, split(1, "kv_num_heads"));
  const presentValue = withPast(optionalFloats(call, 5), split(2, "kv_num_heads"));

  const asksForF64 = typeName(attributes.int("softmax_precision", 1)) === "f64";
  const computed = asksForF64 ? "f64" : presentValue.dtype === dtype || dtype === "f64" ? dtype : "f32";
  const heads = {
    query: asType(split(0, "q_num_heads"), computed),
    key: asType(presentKey, computed),
    value: asType(presentValue, computed),
  };
  const given = call.optional(3);
  const mask =
    given && paddedMask(given.dtype === "bool" ? given : asType(given, computed), lengthOf(presentKey, 2));
  const shown = mask?.dtype === "bool" ? (mask as Tensor<"bool">) : undefined;
  const { causal, visible } = attributes.flag("is_causal")
    ? causalAfter(heads, past ? lengthOf(past, 2) : 0)
    : {};
  const { output, scores } = attend(heads, {
    scale: attributes.has("scale") ? attributes.float("scale") : undefined,
    softcap: attributes.float("softcap", 0),
    causal,
    visible: visible && shown ? visible.and(shown) : (visible ?? shown),
    bias: shown ? undefined : (mask as Floats | undefined),
    lengths: call.has(6) ? indicesOf(call, 6) : undefined,
    keepsScores: call.wants(3),
  });
  const kept = scores[attributes.int("qk_matmul_output_mode", 0)];
  return [
    asType(isMerged ? mergeHeads(output) : output, dtype),
    presentKey,
    presentValue,
    kept && asType(kept, dtype),
  ];
}

export const attention: Operator = {
  run,
  refuse({ attributes }) {
    const mode = attributes.int("qk_matmul_output_mode", 0);
    return mode < 0 || mode > 3 ? `with qk_matmul_output_mode ${mode}` : undefined;
  },
};
