// Adds the sums of a row's chunks in order, and stores the result. An invocation takes one element.

import type { Expr } from "@samebit/kernel/internal";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import type { SlotView } from "../../elementwise/job.js";
import { lineOfInvocations } from "../../matmul/cost.js";
import { ceilDiv } from "../../matmul/kernels/parameters.js";
import type { Step, Target } from "../../plan.js";
import { exactValues, maskInput } from "../formulas.js";
import { attentionStep, computedIn, input } from "../launch.js";
import { sizesOf, type Piece } from "../problem.js";

export function totalsStep(
  piece: Piece,
  weights: SlotView,
  chunks: SlotView,
  { capabilities }: Target,
): Step {
  const { value, mask, result } = piece.arrays;
  const sizes = sizesOf(piece);
  const type = computedIn(result.view.type);
  const invocations = lineOfInvocations(capabilities);
  const launch = {
    name: "attention totals",
    invocations,
    form: [],
    inputs: {
      chunks: input(chunks),
      weights: input(weights),
      value: input(value),
      mask: mask && maskInput(mask, type),
    },
    outputs: { result },
    grid: [Math.ceil(sizes.valueWidth / invocations), sizes.rows, 1],
  } as const;

  return attentionStep(piece, capabilities, launch, (scope) => {
    const { k, valueWidth, endOf, inputs, outputs } = scope;
    const [row, column] = [k.workgroupId.y, k.globalId.x];
    const end = endOf(row);
    k.if(column.lt(valueWidth), () => {
      const total = k.variable<Expr["type"]>(k.constant(type, 0));
      k.for(ceilDiv(end, MATMUL_CHUNK_LENGTH), (chunk) => {
        const sum = k.variable(inputs.chunks.line(row).load(chunk.mul(valueWidth).add(column)));
        k.if(sum.get().isNaN(), () => {
          const start = chunk.mul(MATMUL_CHUNK_LENGTH);
          const keys = { start, end: start.add(MATMUL_CHUNK_LENGTH).min(end) };
          sum.set(exactValues(scope, row, column, keys, (key) => inputs.weights.line(row).load(key)));
        });
        total.set(total.get().add(sum.get()));
      });
      outputs.result.array.store(outputs.result.place(row, column), total.get());
    });
  });
}
