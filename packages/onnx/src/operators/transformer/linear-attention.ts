// Attention as a recurrence over one matrix for each head, traced token by token.

import { concat, matmul, reshape, slice, transpose, zeros } from "@samebit/core";
import { damaged, invalidInput, quoted } from "../../errors.js";
import type { Call } from "../call.js";
import type { Operator, Results } from "../operator.js";
import {
  asType,
  checkShape,
  floatsAt,
  lengthOf,
  mergeHeads,
  optionalFloats,
  splitHeads,
  widened,
} from "./inputs.js";
import type { Floats } from "./inputs.js";

const [PAST, DECAY, BETA] = [3, 4, 5];

/** The inputs that each rule takes. */
const RULES = new Map<string, number[]>([
  ["linear", []],
  ["gated", [DECAY]],
  ["delta", [BETA]],
  ["gated_delta", [DECAY, BETA]],
]);

const asColumn = (row: Floats): Floats => transpose(row, [0, 1, 3, 2]);

function run(call: Call): Results {
  const { attributes, runtime } = call;
  const [heads, groups] = [attributes.int("q_num_heads"), attributes.int("kv_num_heads")];
  const split = (at: number, count: number): Floats => splitHeads(widened(floatsAt(call, at)), count);
  const [query, key, value] = [split(0, heads), split(1, groups), split(2, groups)];
  if (heads % groups !== 0) throw invalidInput(`${groups} heads of keys cannot serve ${heads} of queries`);
  const decays = call.has(DECAY) ? split(DECAY, groups).exp() : undefined;
  const rates = call.has(BETA) ? split(BETA, lengthOf(call.value(BETA), -1) === 1 ? 1 : groups) : undefined;
  const [batch = 0, , tokens = 0, width = 0] = query.shape;
  const valueWidth = lengthOf(value, 3);
  const scale = attributes.float("scale", 0) || 1 / Math.sqrt(width);

  const [past, shape] = [optionalFloats(call, PAST), [batch, groups, width, valueWidth]];
  if (past) checkShape("the past state", past, shape);
  let state = past ? widened(past) : zeros(runtime, shape, { dtype: query.dtype });
  const outputs = [zeros(runtime, [batch, heads, 0, valueWidth], { dtype: query.dtype })];
  for (let start = 0; start < tokens; start++) {
    const now = (x: Floats): Floats => slice(x, { axis: 2, start, length: 1 });
    if (decays) state = state.mul(asColumn(now(decays)));
    const written = rates
      ? now(value)
          .sub(matmul(now(key), state))
          .mul(now(rates))
      : now(value);
    state = state.add(asColumn(now(key)).mul(written));
    const read = matmul(reshape(now(query), [batch, groups, heads / groups, width]), state, { alpha: scale });
    outputs.push(reshape(read, [batch, heads, 1, valueWidth]));
  }
  const { dtype } = floatsAt(call, 0);
  return [asType(mergeHeads(concat(outputs, 2)), dtype), asType(state, past?.dtype ?? dtype)];
}

export const linearAttention: Operator = {
  run,
  refuse({ attributes, inputs }) {
    const rule = attributes.text("update_rule", "gated_delta");
    const taken = RULES.get(rule);
    if (!taken) return `with the update_rule ${quoted(rule)}`;
    if ([DECAY, BETA].some((at) => Boolean(inputs[at]) !== taken.includes(at)))
      throw damaged(`decay and beta do not suit the update_rule ${quoted(rule)}`);
    return undefined;
  },
};
