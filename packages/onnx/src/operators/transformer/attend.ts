// What all the attention operators compute, over `[batch, heads, tokens, width]`.

import {
  arange,
  attention,
  broadcastTo,
  concat,
  matmul,
  reshape,
  slice,
  softmax,
  where,
} from "@samebit/core";
import type { AttentionOptions, Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { formatShape } from "../../values/value.js";
import { asType, lengthOf, widened, type Floats, type Indices } from "./inputs.js";

export interface Heads {
  readonly query: Floats;
  readonly key: Floats;
  readonly value: Floats;
}

export interface Rules extends Pick<AttentionOptions, "scale" | "causal" | "lengths"> {
  /** Hides a key where it is false. */
  readonly visible?: Tensor<"bool"> | undefined;
  /** Added to the scores. */
  readonly bias?: Floats | undefined;
  /** Above 0, a score becomes `softcap · tanh(score / softcap)` before the bias. */
  readonly softcap?: number | undefined;
  /** For each head, the score of one more key, whose value is zero. */
  readonly sinks?: Floats | undefined;
  /** The scores are an output too. */
  readonly keepsScores?: boolean | undefined;
}

export interface Attended {
  readonly output: Floats;
  /** Where they were kept: as scaled, as capped, as masked, and after the softmax. */
  readonly scores: readonly Floats[];
}

/** How far each key lies before each query, as `[batch or 1, 1, queries, keys]`. `start` is the first query's place. */
export function distances({ query, key }: Pick<Heads, "query" | "key">, start: number | Indices): Indices {
  const { runtime } = query;
  const queries = reshape(arange(runtime, lengthOf(query, 2)), [1, 1, lengthOf(query, 2), 1]);
  const places = queries.add(typeof start === "number" ? start : reshape(start, [start.size, 1, 1, 1]));
  return places.sub(arange(runtime, lengthOf(key, 2)));
}

/** The rules by which each query sees the keys up to its own, where the first query follows `past` keys. */
export function causalAfter(heads: Heads, past: number): Pick<Rules, "causal" | "visible"> {
  if (past + lengthOf(heads.query, 2) === lengthOf(heads.key, 2) && past > 0)
    return { causal: "lower-right" };
  return past === 0 ? { causal: true } : { visible: distances(heads, past).ge(0) };
}

export const withPast = (past: Floats | undefined, fresh: Floats): Floats =>
  past ? concat([past, fresh], 2) : fresh;

function visibleKeys(heads: Heads, { causal, lengths, visible }: Rules): Tensor<"bool">[] {
  const keys = lengthOf(heads.key, 2);
  const start =
    causal === true ? 0 : (lengths?.sub(lengthOf(heads.query, 2)) ?? keys - lengthOf(heads.query, 2));
  return [
    visible,
    lengths && reshape(lengths, [lengths.size, 1, 1, 1]).gt(arange(lengths.runtime, keys)),
    causal ? distances(heads, start).ge(0) : undefined,
  ].flatMap((mask) => mask ?? []);
}

/** Core's steps, written out, so that more can come between them. All the scores are stored. */
function attendInParts(heads: Heads, rules: Rules): Attended {
  const [query, key, value] = [widened(heads.query), widened(heads.key), widened(heads.value)];
  const [batch = 0, count = 0, queries = 0, width = 0] = query.shape;
  const [groups, keys] = [lengthOf(key, 1), lengthOf(key, 2)];
  if (count % groups !== 0) throw invalidInput(`${groups} heads of keys cannot serve ${count} of queries`);
  const { scale = 1 / Math.sqrt(width), softcap = 0, bias, sinks } = rules;
  const inGroups = (x: Floats): Floats =>
    reshape(x, [batch, groups, (count / groups) * queries, lengthOf(x, 3)]);
  const inHeads = (x: Floats): Floats => reshape(x, [batch, count, queries, lengthOf(x, 3)]);

  const scaled = inHeads(matmul(inGroups(query), key, { transposeB: true, alpha: scale }));
  const capped = softcap > 0 ? scaled.div(softcap).tanh().mul(softcap) : scaled;
  const term = bias && broadcastTo(asType(bias, query.dtype), scaled.shape);
  const masked = [...visibleKeys(heads, rules), ...(term ? [term.ne(-Infinity)] : [])].reduce(
    (scores, mask) => where(mask, scores, -Infinity),
    term ? capped.add(term) : capped,
  );
  // The sink comes first, so that padding moves no term of the softmax's sum.
  const sink = sinks && broadcastTo(reshape(asType(sinks, query.dtype), [-1, 1, 1]), masked.shape.with(3, 1));
  const line = sink ? concat([sink, masked], 3) : masked;
  const all = where(line.eq(-Infinity), 0, softmax(line));
  const weights = slice(all, { axis: 3, start: Number(Boolean(sink)), length: keys });
  const narrowed = (x: Floats): Floats => asType(x, heads.query.dtype);
  return {
    output: narrowed(inHeads(matmul(inGroups(weights), value))),
    scores: [scaled, capped, masked, weights].map(narrowed),
  };
}

export function attend(heads: Heads, rules: Rules): Attended {
  const { query, key, value } = heads;
  if ([query, key, value].some(({ shape }) => shape.length !== 4 || shape[0] !== query.shape[0])) {
    const shapes = [query, key, value].map(({ shape }) => formatShape(shape)).join(", ");
    throw invalidInput(`the query, key and value must be [batch, heads, tokens, width], not ${shapes}`);
  }
  const { scale, causal, lengths, visible, bias, softcap = 0, sinks, keepsScores } = rules;
  if (softcap > 0 || sinks || keepsScores) return attendInParts(heads, rules);
  const mask = bias && visible ? where(visible, bias, -Infinity) : (bias ?? visible);
  return { output: attention(query, key, value, { scale, causal, lengths, mask }), scores: [] };
}
