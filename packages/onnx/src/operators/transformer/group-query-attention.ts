import { arange, reshape, rmsNorm, rotary, slice, zeros } from "@samebit/core";
import { damaged } from "../../errors.js";
import type { Call } from "../call.js";
import type { Operator, Results } from "../operator.js";
import { INT32_LIMIT } from "../types.js";
import { attend, distances, type Heads } from "./attend.js";
import { placeTokens, presentOf, type Placement } from "./group-cache.js";
import { floatsAt, indicesOf, lengthOf, mergeHeads, optionalFloats, splitHeads } from "./inputs.js";
import type { Floats, Indices } from "./inputs.js";
import { refuseAllBut } from "./refusals.js";
import { positionCount, rowsAt, turnsAt, type Turns } from "./rotary.js";

const [PAST_KEY, PAST_VALUE, LAST_PLACES, TOTAL, COS, SIN, POSITIONS, BIAS, SINKS] = [
  3, 4, 5, 6, 7, 8, 9, 10, 11,
];
const [QUERY_NORM, KEY_NORM] = [14, 15];

function turnsOf(call: Call, { tokens, starts }: Placement): Turns {
  const counted = arange(call.runtime, tokens);
  if (!call.has(POSITIONS))
    return rowsAt(call, COS, starts ? counted.add(reshape(starts, [starts.size, 1])) : counted);
  // By the operator's definition, a prompt counts on from the first of the given positions.
  const given = indicesOf(call, POSITIONS);
  return turnsAt(call, COS, starts ? given : counted.add(reshape(given, [-1]).at(0)));
}

/** The new tokens' heads, normalised and turned. */
function freshHeads(call: Call, turn: (x: Floats) => Floats): Heads {
  const { attributes } = call;
  const [heads, groups] = [attributes.int("num_heads"), attributes.int("kv_num_heads")];
  function normalised(x: Floats, at: number, name: string): Floats {
    if (!call.has(at)) return x;
    const epsilon = attributes.float(name, attributes.float("qk_norm_epsilon", 1e-6));
    return rmsNorm(x, { weight: floatsAt(call, at), epsilon });
  }
  const finished = (query: Floats, key: Floats, value: Floats): Heads => ({
    query: turn(normalised(query, QUERY_NORM, "q_norm_epsilon")),
    key: turn(normalised(key, KEY_NORM, "k_norm_epsilon")),
    value,
  });
  const split = (at: number, count: number): Floats => splitHeads(floatsAt(call, at), count);
  if (call.has(1)) return finished(split(0, heads), split(1, groups), split(2, groups));

  const packed = split(0, heads + 2 * groups);
  const part = (x: Floats, start: number, length: number): Floats => slice(x, { axis: 1, start, length });
  const value = part(packed, heads + groups, groups);
  if (call.has(QUERY_NORM) || call.has(KEY_NORM))
    return finished(part(packed, 0, heads), part(packed, heads, groups), value);
  const turned = turn(part(packed, 0, heads + groups));
  return { query: part(turned, 0, heads), key: part(turned, heads, groups), value };
}

function run(call: Call): Results {
  const { attributes, runtime } = call;
  const [pastKey, pastValue] = [optionalFloats(call, PAST_KEY), optionalFloats(call, PAST_VALUE)];
  if (!pastKey !== !pastValue) throw damaged("the past keys and values must be given together");
  const [batch = 0, tokens = 0] = call.shape(0);
  const total = call.number(TOTAL);
  const rotates = attributes.flag("do_rotary");
  const placement = placeTokens(indicesOf(call, LAST_PLACES), {
    batch,
    tokens,
    total,
    pastRows: pastKey ? lengthOf(pastKey, 2) : 0,
    positions: rotates && !call.has(POSITIONS) ? positionCount(call, COS) : Infinity,
  });
  const turns = rotates && turnsOf(call, placement);
  const interleaved = attributes.flag("rotary_interleaved");
  const fresh = freshHeads(call, (x) => (turns ? rotary(x, { ...turns, interleaved }) : x));
  const present = {
    key: presentOf(pastKey, fresh.key, placement),
    value: presentOf(pastValue, fresh.value, placement),
  };

  const { lengths, starts } = placement;
  const bias = optionalFloats(call, BIAS);
  const used = (x: Floats): Floats => (bias ? slice(x, { axis: 2, end: total }) : x);
  const heads = { query: fresh.query, key: used(present.key), value: used(present.value) };
  const window = attributes.int("local_window_size", -1);
  const { output } = attend(heads, {
    scale: attributes.float("scale", 0) || undefined,
    softcap: attributes.float("softcap", 0),
    causal: attributes.flag("causal", true) && (starts ? "lower-right" : true),
    lengths,
    visible: window > 0 ? distances(heads, starts ?? 0).lt(Math.min(window, INT32_LIMIT - 1)) : undefined,
    bias,
    sinks:
      optionalFloats(call, SINKS) ??
      (attributes.int("smooth_softmax", 0) === 1 ? zeros(runtime, [1]) : undefined),
  });
  return [mergeHeads(output), present.key, present.value];
}

export const groupQueryAttention: Operator = {
  run,
  // It gives the present cache's shape. Exports take it from the mask's shape, so nothing is read back.
  known: [TOTAL],
  refuse: refuseAllBut({
    inputs: 16,
    without: { 12: "k_scale", 13: "v_scale" },
    attributes: [
      ...["num_heads", "kv_num_heads", "scale", "softcap", "causal", "local_window_size", "smooth_softmax"],
      ...["do_rotary", "rotary_interleaved", "qk_norm_epsilon", "q_norm_epsilon", "k_norm_epsilon"],
    ],
    defaults: {
      qk_output: 0,
      sliding_window_cache: 0,
      kv_cache_bit_width: 0,
      k_quant_type: "NONE",
      v_quant_type: "NONE",
    },
  }),
};
