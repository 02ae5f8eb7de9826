// Softmax and the norms: statistics of a line, then a formula for each of its elements. The forms are a
// stored format, written out in docs/reductions.md.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { FloatType } from "@samebit/kernel/ir";
import { markSubnormals, type Arithmetic } from "@samebit/lowering";
import { pick } from "../lists.js";
import { generalTerm, shortTerm } from "./softmax-term.js";
import { extreme, mean, sumFold, type Finish, type Statistic, type Term } from "./statistics.js";

export type Normalisation =
  | {
      readonly kind: "softmax" | "logSoftmax";
      /** `fast-math` is granted, so the kernel asks for exp by name, and may get the device's own. */
      readonly fastMath: boolean;
    }
  | {
      readonly kind: "layerNorm" | "rmsNorm";
      readonly epsilon: number;
      readonly weighted: boolean;
      readonly biased: boolean;
    };

export interface Normaliser {
  readonly key: string;
  readonly statistics: readonly Statistic[];
  /** Where set, `apply` takes this term of the last statistic in place of x, so a kernel need not repeat it. */
  readonly costlyTerm?: Term;
  /** `known` holds the statistics, and `parameters` the weight and the bias that there are. */
  apply(k: KernelBuilder, x: Expr, known: readonly Expr[], parameters: readonly Expr[]): Expr;
}

const centred = (x: Expr, known: readonly Expr[]): Expr => x.sub(pick(known, 0));
const reciprocal = (x: Expr): Expr => x.like(1).div(x);

function exponentials(type: FloatType, term: Term, key: string, finish: (sum: Expr) => Expr): Statistic[] {
  const emit: Finish["emit"] = (state) => finish(pick(state, 0));
  return [extreme(type, "max"), { term, fold: sumFold(type), finish: { key, emit } }];
}

/** Ordinary scores give subnormal weights, so this product keeps them even under `subnormals: "device"`. */
function weigh(k: KernelBuilder, term: Expr, known: readonly Expr[]): Expr {
  return markSubnormals(k, true, () => term.mul(pick(known, 1)));
}

function norm(
  form: Extract<Normalisation, { epsilon: number }>,
  type: FloatType,
  length: number,
): Normaliser {
  const { kind, epsilon, weighted, biased } = form;
  const deviation = kind === "layerNorm" ? centred : (x: Expr) => x;
  const scale: Statistic = {
    term: { key: kind, emit: (x, known) => [deviation(x, known).mul(deviation(x, known))] },
    fold: sumFold(type),
    finish: {
      key: "scale",
      numbers: [length, epsilon],
      emit: (state, numbers) => reciprocal(pick(state, 0).div(pick(numbers, 0)).add(pick(numbers, 1)).sqrt()),
    },
  };
  return {
    key: `${kind}${weighted ? " weight" : ""}${biased ? " bias" : ""}`,
    statistics: kind === "layerNorm" ? [mean(type, length), scale] : [scale],
    apply(_, x, known, parameters) {
      const unit = deviation(x, known).mul(pick(known, known.length - 1));
      const scaled = weighted ? unit.mul(pick(parameters, 0)) : unit;
      return biased ? scaled.add(pick(parameters, parameters.length - 1)) : scaled;
    },
  };
}

export function normaliserOf(
  form: Normalisation,
  type: FloatType,
  length: number,
  { fusedFma }: Arithmetic,
): Normaliser {
  // Where arithmetic is emulated, lowering makes less code of the general exp.
  const term = type === "f32" && fusedFma && "fastMath" in form && !form.fastMath ? shortTerm : generalTerm;
  switch (form.kind) {
    case "softmax":
      return {
        key: `${form.kind} ${term.key}`,
        statistics: exponentials(type, term, "reciprocal", reciprocal),
        costlyTerm: term,
        apply: weigh,
      };
    case "logSoftmax":
      return {
        key: form.kind,
        statistics: exponentials(type, term, "log", (sum) => sum.log()),
        apply: (_, x, known) => centred(x, known).sub(pick(known, 1)),
      };
    case "layerNorm":
    case "rmsNorm":
      return norm(form, type, length);
  }
}
