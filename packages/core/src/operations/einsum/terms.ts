// Tensors with a label for each axis, and the steps that `einsum` takes on them. Every step that rounds gives the
// type of the computation.

import { elementCount } from "@samebit/generators";
import { computeType } from "@samebit/kernel/ir";
import { invalid } from "../../errors.js";
import { MAX_RANK } from "../../graph/layout.js";
import type { Tensor } from "../../tensor/tensor.js";
import { sum } from "../axis/index.js";
import { cast, multiply } from "../elementwise/index.js";
import { broadcastTo, diagonal, reshape, transpose } from "../layout/index.js";
import { matmul } from "../matmul/matmul.js";
import type { NumberDType } from "../types.js";
import type { Label } from "./equation.js";

export interface Term {
  readonly tensor: Tensor<NumberDType>;
  readonly labels: readonly Label[];
}

export const asType = (x: Tensor<NumberDType>, dtype: NumberDType): Tensor<NumberDType> =>
  x.dtype === dtype ? x : cast(x, dtype);

const widened = (x: Tensor<NumberDType>): Tensor<NumberDType> => asType(x, computeType(x.dtype));

const lengthOf = ({ tensor, labels }: Term, label: Label): number => tensor.shape[labels.indexOf(label)] ?? 1;

/** A view in which each label occurs once, where it first did. */
export function withoutRepeats(term: Term): Term {
  let { tensor, labels } = term;
  for (;;) {
    const axis2 = labels.findIndex((label, axis) => labels.indexOf(label) < axis);
    const label = labels[axis2];
    if (label === undefined) break;
    const axis1 = labels.indexOf(label);
    tensor = diagonal(tensor, { axis1, axis2 });
    labels = [...labels.filter((_, axis) => axis !== axis1 && axis !== axis2), label];
  }
  const firsts = [...new Set(term.labels)];
  return tensor === term.tensor ? term : { tensor: inOrder({ tensor, labels }, firsts), labels: firsts };
}

/** A view with its axes in the order of these labels, among which are all of its own. */
export function inOrder({ tensor, labels }: Term, order: readonly Label[]): Tensor<NumberDType> {
  return transpose(
    tensor,
    order.map((label) => labels.indexOf(label)).filter((axis) => axis >= 0),
  );
}

export function summed(term: Term, isKept: (label: Label) => boolean): Term {
  const axes = term.labels.flatMap((label, axis) => (isKept(label) ? [] : axis));
  return axes.length > 0
    ? { tensor: sum(widened(term.tensor), axes), labels: term.labels.filter(isKept) }
    : term;
}

function elementProduct(a: Term, b: Term, labels: readonly Label[]): Term {
  const aligned = (term: Term): Tensor<NumberDType> =>
    reshape(
      inOrder({ ...term, tensor: widened(term.tensor) }, labels),
      labels.map((label) => lengthOf(term, label)),
    );
  return { tensor: multiply(aligned(a), aligned(b)), labels };
}

/** The product of two terms, summed over some labels that both have. */
export function contracted(a: Term, b: Term, over: readonly Label[]): Term {
  const batch = a.labels.filter((label) => b.labels.includes(label) && !over.includes(label));
  const rows = a.labels.filter((label) => !b.labels.includes(label));
  const columns = b.labels.filter((label) => !a.labels.includes(label));
  const labels = [...batch, ...rows, ...columns];
  if (labels.length > MAX_RANK)
    throw invalid(
      "einsum",
      `a product on the way would have ${labels.length} axes, and a tensor has at most ${MAX_RANK}`,
    );
  // Where each element is used once or nothing is summed, a matrix product has nothing to gain, and is far slower.
  if (over.length === 0 || rows.length + columns.length === 0)
    return summed(elementProduct(a, b, [...a.labels, ...columns]), (label) => !over.includes(label));

  const length = (label: Label): number =>
    lengthOf(a, label) === 1 ? lengthOf(b, label) : lengthOf(a, label);
  function matrices(term: Term, ...sides: (readonly Label[])[]): Tensor<NumberDType> {
    const axes = [...batch.map((label) => [label]), ...sides];
    const tensor = a.tensor.dtype === b.tensor.dtype ? term.tensor : widened(term.tensor);
    const whole = broadcastTo(inOrder({ ...term, tensor }, axes.flat()), axes.flat().map(length));
    return reshape(
      whole,
      axes.map((merged) => elementCount(merged.map(length))),
    );
  }
  const outputType = computeType(a.tensor.dtype);
  const product = matmul(matrices(a, rows, over), matrices(b, over, columns), { outputType });
  return { tensor: reshape(product, labels.map(length)), labels };
}
