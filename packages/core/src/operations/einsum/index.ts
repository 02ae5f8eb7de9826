// Einstein summation, as sums and products of pairs. Their order follows from the equation alone, so no length
// changes it. docs/reductions.md gives it.

import { reductionType } from "@samebit/generators";
import { invalid } from "../../errors.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { SumOf } from "../axis/index.js";
import type { CallOptions } from "../call.js";
import { defineComposite } from "../define.js";
import { NUMBERS, type FloatDType, type NumberDType } from "../types.js";
import { parseEquation, type Label } from "./equation.js";
import { asType, contracted, inOrder, summed, withoutRepeats, type Term } from "./terms.js";

/** NumPy's limit. */
const MAX_OPERANDS = 64;

/** The operands one by one or in an array, and then the options. */
export type EinsumArguments<T extends NumberDType> =
  | [Tensor<T>, ...Tensor<NoInfer<T>>[]]
  | [Tensor<T>, ...Tensor<NoInfer<T>>[], CallOptions]
  | [operands: readonly Tensor<T>[], options?: CallOptions];

export interface Einsum {
  <T extends FloatDType>(equation: string, ...rest: EinsumArguments<T>): Tensor<T>;
  /** Integers wrap. i8 gives i32, and u8 gives u32. */
  <T extends NumberDType>(equation: string, ...rest: EinsumArguments<T>): Tensor<SumOf<T>>;
}

function compute(equation: string, operands: readonly Tensor<NumberDType>[]): Tensor {
  const [type = "f32", other] = new Set(operands.map(({ dtype }) => dtype));
  if (other) throw invalid("einsum", `the types ${type} and ${other} differ; convert one with \`cast\``);
  if (operands.length > MAX_OPERANDS) throw invalid("einsum", `it takes at most ${MAX_OPERANDS} operands`);
  const { inputs, output } = parseEquation(
    equation,
    operands.map(({ shape }) => shape),
  );
  const written = [...new Set(inputs.flat())];
  const isNeeded = (label: Label, by: readonly Term[]): boolean =>
    output.includes(label) || by.some(({ labels }) => labels.includes(label));

  const given = operands.map((tensor, at) => withoutRepeats({ tensor, labels: inputs[at] ?? [] }));
  const terms = given.map((term, at) => summed(term, (label) => isNeeded(label, given.toSpliced(at, 1))));
  let result = terms.shift() as Term;
  while (terms.length > 0) {
    const { labels } = result;
    const overs = terms.map((_, at) =>
      written.filter((label) => labels.includes(label) && !isNeeded(label, terms.toSpliced(at, 1))),
    );
    const next = Math.max(
      0,
      overs.findIndex((over) => over.length > 0),
    );
    result = contracted(result, terms.splice(next, 1)[0] as Term, overs[next] ?? []);
  }
  const tensor = asType(result.tensor, reductionType("sum", type) as NumberDType);
  return inOrder({ ...result, tensor }, output);
}

/** NumPy's `einsum`, as in `einsum("bij,bjk->bik", a, b)`. Pairs of operands go through `matmul`. */
export const einsum: Einsum = defineComposite({
  name: "einsum",
  summary: "Sums of products, by NumPy's notation. See [einsum](reductions.md#einsum)",
  types: NUMBERS,
  parameters: { equation: "text", operands: "tensors" },
  isVariadic: true,
  compute,
});
