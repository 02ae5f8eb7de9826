// onnxruntime's MultiHeadAttention, and its Attention, which projects the input first.

import {
  arange,
  full,
  matmul,
  reshape,
  slice,
  split,
  stack,
  transpose,
  where,
  type Tensor,
} from "@samebit/core";
import { damaged, invalidInput, unsupported } from "../../errors.js";
import { formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import type { Operator, Results } from "../operator.js";
import { attend, causalAfter, withPast, type Attended, type Heads } from "./attend.js";
import { floatsAt, indicesOf, lengthOf, mergeHeads, optionalFloats, splitHeads } from "./inputs.js";
import type { Floats, Indices } from "./inputs.js";
import { refuseAllBut } from "./refusals.js";

/** A mask is nonzero for each key that counts, or lists each sequence's end, and then perhaps its start. */
function keptKeys(mask: Indices, batch: number, keys: number): Tensor<"bool"> {
  const { shape, size } = mask;
  if (shape.length === 2 || shape.length === 3)
    return reshape(mask, [
      lengthOf(mask, 0),
      1,
      shape.length === 3 ? lengthOf(mask, 1) : 1,
      lengthOf(mask, -1),
    ]).gt(0);
  if (shape.length !== 1 || (size !== batch && size !== 2 * batch))
    throw unsupported(`a mask of ${formatShape(shape)} for ${batch} sequences is not supported`);
  const bound = (start: number): Indices => reshape(slice(mask, { start, length: batch }), [batch, 1, 1, 1]);
  const places = arange(mask.runtime, keys);
  return size === batch ? places.lt(bound(0)) : places.lt(bound(0)).and(places.ge(bound(batch)));
}

interface Positions {
  readonly mask: number;
  readonly bias?: number;
}

/** The mask adds `mask_filter_value` to a score, and does not hide its key. */
function attendMasked(call: Call, heads: Heads, past: number, at: Positions, keepsScores = false): Attended {
  const { attributes, runtime } = call;
  const { dtype } = heads.query;
  const kept =
    call.has(at.mask) && keptKeys(indicesOf(call, at.mask), lengthOf(heads.query, 0), lengthOf(heads.key, 2));
  const filter = attributes.float("mask_filter_value", -10_000);
  const term = kept ? where(kept, 0, full(runtime, kept.shape, filter, { dtype })) : undefined;
  const bias = at.bias === undefined ? undefined : optionalFloats(call, at.bias);
  return attend(heads, {
    ...(attributes.flag("unidirectional") && lengthOf(heads.query, 2) > 1 ? causalAfter(heads, past) : {}),
    scale: attributes.float("scale", 0) || undefined,
    bias: bias && term ? bias.add(term) : (bias ?? term),
    keepsScores,
  });
}

/** From `[batch, tokens, heads, parts, width]`. */
const packedPart = (x: Floats, part: number): Floats => transpose(x.at(":", ":", ":", part), [0, 2, 1, 3]);

function givenHeads(call: Call): Heads {
  const count = call.attributes.int("num_heads");
  const first = floatsAt(call, 0);
  if (first.shape.length === 5)
    return { query: packedPart(first, 0), key: packedPart(first, 1), value: packedPart(first, 2) };
  const [query, second] = [splitHeads(first, count), floatsAt(call, 1)];
  if (second.shape.length === 5) return { query, key: packedPart(second, 0), value: packedPart(second, 1) };
  if (second.shape.length === 4) return { query, key: second, value: floatsAt(call, 2) };
  return { query, key: splitHeads(second, count), value: splitHeads(floatsAt(call, 2), count) };
}

/** Keys and values that come as heads are a cache, and have their bias already. */
function withBias({ query, key, value }: Heads, bias: Floats, isCached: boolean): Heads {
  const [count, width] = [lengthOf(query, 1), lengthOf(query, 3)];
  const [ofQuery, ofKey, ofValue] = split(bias, [count * width, 2 * count * width]) as [
    Floats,
    Floats,
    Floats,
  ];
  const add = (x: Floats, term: Floats): Floats => x.add(reshape(term, [count, 1, lengthOf(x, 3)]));
  if (isCached) return { query: add(query, ofQuery), key, value };
  return { query: add(query, ofQuery), key: add(key, ofKey), value: add(value, ofValue) };
}

export const multiHeadAttention: Operator = {
  run(call): Results {
    const [given, bias] = [givenHeads(call), optionalFloats(call, 3)];
    const fresh = bias ? withBias(given, bias, call.has(1) && call.shape(1).length === 4) : given;
    const [pastKey, pastValue] = [optionalFloats(call, 6), optionalFloats(call, 7)];
    if (!pastKey !== !pastValue) throw damaged("the past keys and values must be given together");
    const heads = {
      query: fresh.query,
      key: withPast(pastKey, fresh.key),
      value: withPast(pastValue, fresh.value),
    };
    const past = pastKey ? lengthOf(pastKey, 2) : 0;
    const { output, scores } = attendMasked(call, heads, past, { mask: 4, bias: 5 }, call.wants(3));
    return [mergeHeads(output), heads.key, heads.value, scores[2]];
  },
  refuse: refuseAllBut({
    inputs: 10,
    without: { 8: "past_sequence_length", 9: "cache_indirection" },
    attributes: ["num_heads", "scale", "unidirectional", "mask_filter_value"],
  }),
};

/** `projected` has the queries, the keys and the values side by side. */
export function attendProjected(
  call: Call,
  projected: Floats,
  at: Positions & { readonly past: number },
): Results {
  const { attributes } = call;
  const hidden = lengthOf(projected, -1);
  const [ofQuery = 0, ofKey = 0, ofValue = 0] = attributes.ints(
    "qkv_hidden_sizes",
    [1, 1, 1].fill(Math.floor(hidden / 3)),
  );
  if (ofQuery + ofKey + ofValue !== hidden)
    throw invalidInput(`${hidden} columns of weights are not ${ofQuery}, ${ofKey} and ${ofValue}`);
  const [query, key, value] = split(projected, [ofQuery, ofQuery + ofKey], -1).map((x) =>
    splitHeads(x, attributes.int("num_heads")),
  ) as [Floats, Floats, Floats];
  const past = optionalFloats(call, at.past);
  const heads = { query, key: withPast(past?.at(0), key), value: withPast(past?.at(1), value) };
  const { output } = attendMasked(call, heads, past ? lengthOf(past, 3) : 0, at);
  return [mergeHeads(output), call.wants(1) ? stack([heads.key, heads.value]) : undefined];
}

export const projectingAttention: Operator = {
  run: (call) =>
    attendProjected(call, matmul(floatsAt(call, 0), floatsAt(call, 1), { c: optionalFloats(call, 2) }), {
      mask: 3,
      past: 4,
      bias: 5,
    }),
  refuse: refuseAllBut({
    inputs: 7,
    without: { 6: "past_sequence_length" },
    attributes: [
      "num_heads",
      "scale",
      "unidirectional",
      "mask_filter_value",
      "qkv_hidden_sizes",
      "rotary_embedding_dim",
    ],
    defaults: { do_rotary: 0, past_present_share_buffer: 0 },
  }),
};
