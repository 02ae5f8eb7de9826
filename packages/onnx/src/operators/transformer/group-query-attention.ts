// GroupQueryAttention runs as several nodes, so that a longer cache has little to trace again. The new tokens are placed
// once for all layers, and each layer then makes their heads. Only its last node sees the cache.

import { arange, failIf, full, reshape, rmsNorm, rotary, slice, where, zeros } from "@samebit/core";
import { damaged, invalidInput } from "../../errors.js";

import type { Operator, Results } from "../operator.js";
import { INT32_LIMIT } from "../types.js";
import { attend, distances } from "./attend.js";
import { presentOf } from "./group-cache.js";
import {
  checkShape,
  floatsAt,
  indicesOf,
  lengthOf,
  mergeHeads,
  optionalFloats,
  splitHeads,
} from "./inputs.js";
import type { Floats } from "./inputs.js";
import { refuseAllBut } from "./refusals.js";
import { positionCount, rowsAt, turnsAt } from "./rotary.js";

/** The operator's inputs in order, as far as they are supported. */
export const GROUP_INPUTS = [
  ...[
    "query",
    "key",
    "value",
    "pastKey",
    "pastValue",
    "lastPlaces",
    "total",
    "cos",
    "sin",
    "positions",
    "bias",
  ],
  ...["sinks", "keyScale", "valueScale", "queryNorm", "keyNorm"],
] as const;

/** A part of the operator, with the names of the values that it takes and gives. */
export interface Stage extends Operator {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

/** The traces after it then hold for any total. */
const upload: Stage = {
  inputs: ["total"],
  outputs: ["totalOnDevice"],
  known: [0],
  run: (call) => full(call.runtime, [], call.number(0), { dtype: "i32" }),
};

/** A prompt is as long as the total, and may be padded at its end. `lastPlaces` are the lengths less one. */
const place: Stage = {
  inputs: ["query", "lastPlaces", "totalOnDevice", "cos", "sin", "positions"],
  outputs: ["lengths", "places", "cosRows", "sinRows"],
  run(call): Results {
    const [LAST_PLACES, TOTAL, COS, POSITIONS] = [1, 2, 3, 5];
    const [batch = 0, tokens = 0] = call.shape(0);
    if (call.tensor(LAST_PLACES).size !== batch)
      throw invalidInput(`there must be a length for each of ${batch} sequences`);
    const rotates = call.attributes.flag("do_rotary");
    const most = rotates && !call.has(POSITIONS) ? positionCount(call, COS) : INT32_LIMIT - 1;
    const [given, total] = [reshape(indicesOf(call, LAST_PLACES), [batch]).add(1), indicesOf(call, TOTAL)];
    const isShort = given.lt(0).or(given.lt(tokens).and(total.gt(tokens)));
    const within = failIf(given, isShort.or(given.gt(total)), ([at = 0]) =>
      invalidInput(`the length of sequence ${at} must be from its ${tokens} new tokens to the total length`),
    );
    const lengths = failIf(within, total.gt(most), () =>
      invalidInput(`the total length is past the model's ${most} positions`),
    );

    const counted = arange(call.runtime, tokens);
    const places = reshape(lengths.sub(tokens).maximum(0), [batch, 1]).add(counted);
    if (!rotates) return [lengths, places];
    // By the operator's definition, a prompt counts on from the first of the given positions.
    const listed = call.has(POSITIONS) && indicesOf(call, POSITIONS);
    const { cos, sin } = listed
      ? turnsAt(call, COS, where(total.eq(tokens), counted.add(reshape(listed, [-1]).at(0)), listed))
      : rowsAt(call, COS, places);
    return [lengths, places, cos, sin];
  },
};

const prepare: Stage = {
  inputs: ["query", "key", "value", "places", "cosRows", "sinRows", "queryNorm", "keyNorm"],
  outputs: ["queryHeads", "keyHeads", "valueHeads"],
  run(call): Results {
    const [PLACES, COS, SIN, QUERY_NORM, KEY_NORM] = [3, 4, 5, 6, 7];
    const { attributes } = call;
    checkShape(
      "the batch and the tokens of every layer",
      { shape: call.shape(0).slice(0, 2) },
      call.shape(PLACES),
    );
    const [heads, groups] = [attributes.int("num_heads"), attributes.int("kv_num_heads")];
    const interleaved = attributes.flag("rotary_interleaved");
    const turn = (x: Floats): Floats =>
      call.has(COS) ? rotary(x, { cos: floatsAt(call, COS), sin: floatsAt(call, SIN), interleaved }) : x;
    function normalised(x: Floats, at: number, name: string): Floats {
      if (!call.has(at)) return x;
      const epsilon = attributes.float(name, attributes.float("qk_norm_epsilon", 1e-6));
      return rmsNorm(x, { weight: floatsAt(call, at), epsilon });
    }
    const finished = (query: Floats, key: Floats, value: Floats): Floats[] => [
      turn(normalised(query, QUERY_NORM, "q_norm_epsilon")),
      turn(normalised(key, KEY_NORM, "k_norm_epsilon")),
      value,
    ];
    const split = (at: number, count: number): Floats => splitHeads(floatsAt(call, at), count);
    if (call.has(1)) return finished(split(0, heads), split(1, groups), split(2, groups));

    const packed = split(0, heads + 2 * groups);
    const part = (x: Floats, start: number, length: number): Floats => slice(x, { axis: 1, start, length });
    const value = part(packed, heads + groups, groups);
    if (call.has(QUERY_NORM) || call.has(KEY_NORM))
      return finished(part(packed, 0, heads), part(packed, heads, groups), value);
    const turned = turn(part(packed, 0, heads + groups));
    return [part(turned, 0, heads), part(turned, heads, groups), value];
  },
};

const [PAST_KEY, PAST_VALUE, LENGTHS, TOTAL, BIAS, SINKS] = [3, 4, 5, 6, 7, 8];

const attendToCache: Stage = {
  inputs: [...prepare.outputs, "pastKey", "pastValue", "lengths", "total", "bias", "sinks"],
  outputs: ["output", "presentKey", "presentValue"],
  // It gives the present cache's shape. Exports take it from the mask's shape, so nothing is read back.
  known: [TOTAL],
  run(call): Results {
    const { attributes } = call;
    if (call.has(PAST_KEY) !== call.has(PAST_VALUE))
      throw damaged("the past keys and values must be given together");
    const [query, lengths, total] = [floatsAt(call, 0), indicesOf(call, LENGTHS), call.number(TOTAL)];
    const [tokens, pastRows] = [
      lengthOf(query, 2),
      call.has(PAST_KEY) ? lengthOf(call.value(PAST_KEY), 2) : 0,
    ];
    if (total < tokens || total > pastRows + tokens)
      throw invalidInput(
        `a cache of ${pastRows} and ${tokens} new tokens cannot make a total length of ${total}`,
      );
    if (call.has(PAST_VALUE))
      checkShape("the past values", call.value(PAST_VALUE), call.shape(2).with(2, pastRows));
    const rows = Math.max(total, pastRows);
    const key = presentOf(optionalFloats(call, PAST_KEY), floatsAt(call, 1), lengths, rows);
    const value = presentOf(optionalFloats(call, PAST_VALUE), floatsAt(call, 2), lengths, rows);

    const bias = optionalFloats(call, BIAS);
    const used = (x: Floats): Floats => (bias ? slice(x, { axis: 2, end: total }) : x);
    const heads = { query, key: used(key), value: used(value) };
    const [isPrompt, window] = [
      total === tokens,
      Math.min(attributes.int("local_window_size", -1), INT32_LIMIT - 1),
    ];
    const isSmooth = attributes.int("smooth_softmax", 0) === 1;
    const { output } = attend(heads, {
      scale: attributes.float("scale", 0) || undefined,
      softcap: attributes.float("softcap", 0),
      causal: attributes.flag("causal", true) && (isPrompt || "lower-right"),
      lengths,
      visible: window > 0 ? distances(heads, isPrompt ? 0 : lengths.sub(tokens)).lt(window) : undefined,
      bias,
      sinks: optionalFloats(call, SINKS) ?? (isSmooth ? zeros(call.runtime, [1]) : undefined),
    });
    return [mergeHeads(output), key, value];
  },
};

export const GROUP_STAGES = {
  UploadTotal: upload,
  PlaceTokens: place,
  PrepareHeads: prepare,
  AttendToCache: attendToCache,
} as const;

/** It runs only as its stages. */
export const groupQueryAttention: Operator = {
  refuse: refuseAllBut({
    inputs: GROUP_INPUTS.length,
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
