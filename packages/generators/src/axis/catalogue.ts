// The table of reductions. One over axes that are not neighbours runs in stages, which pass on its fold's state.

import { computeType, isFloat, type ElementType, type FloatType } from "@samebit/kernel/ir";
import type { Arithmetic } from "@samebit/lowering";
import { pick, range } from "../lists.js";
import { euclideanNorm } from "./euclidean-norm.js";
import type { FoldNode, Value } from "./graph.js";
import { indexOfEntry, mirror, toEntry, type NumberType } from "./ranking.js";
import { shiftedLogSumExp, shiftedMean, spread } from "./shifted.js";
import { entryFold, extreme, maximumFold, mean, numberType } from "./statistics.js";
import { productFold, sumFold, type Statistic } from "./statistics.js";

export type Reduction =
  | ("sum" | "prod" | "mean" | "norm" | "max" | "min" | "any" | "all" | "argmax" | "argmin")
  /** These take a second source, with one value for each line. */
  | ("shiftedMean" | "shiftedLogSumExp" | "variance" | "std");

export interface ReductionStage {
  /** Of the elements that the first stage reads. */
  readonly type: ElementType;
  /** The elements that all the stages together reduce to one. */
  readonly count: number;
  /** A variance is divided by the count less this. */
  readonly ddof?: number | undefined;
  /** The first stage reads elements, and the others read states. */
  readonly isFirst: boolean;
  /** The last stage gives the result, and the others give states. */
  readonly isLast: boolean;
}

function placeOfExtreme(type: NumberType, key: "argmax" | "argmin"): Statistic {
  return {
    term: { key, emit: (x, index) => toEntry(key === "argmax" ? x : mirror(x), index) },
    fold: entryFold(type),
    finish: { key: "index", emit: indexOfEntry },
  };
}

/** `any` looks for an element that is not zero, and `all` for one that is. */
function quantifier(key: "any" | "all"): Statistic {
  const flip = key === "all" ? 1 : 0;
  return {
    term: { key, emit: (x) => [x.cast("bool").cast("u32").xor(flip)] },
    fold: maximumFold("u32"),
    finish: { key, emit: (state) => pick(state, 0).xor(flip) },
  };
}

function floatType(type: NumberType): FloatType {
  if (isFloat(type)) return type;
  throw new TypeError("This reduction needs floats");
}

function statisticOf(reduction: Reduction, stage: ReductionStage, arithmetic: Arithmetic): Statistic {
  const [type, { count, ddof = 0 }] = [numberType(stage.type), stage];
  switch (reduction) {
    case "sum":
      return { fold: sumFold(type) };
    case "prod":
      return { fold: productFold(type) };
    case "mean":
      return mean(floatType(type), count);
    case "norm":
      return euclideanNorm(floatType(type));
    case "max":
    case "min":
      return extreme(type, reduction);
    case "any":
    case "all":
      return quantifier(reduction);
    case "argmax":
    case "argmin":
      return placeOfExtreme(type, reduction);
    case "shiftedMean":
      return shiftedMean(floatType(type), count);
    case "shiftedLogSumExp":
      return shiftedLogSumExp(floatType(type), arithmetic);
    case "variance":
    case "std":
      return spread(floatType(type), reduction, count, ddof);
  }
}

export function reductionType(reduction: Reduction, type: ElementType): ElementType {
  if (reduction === "argmax" || reduction === "argmin") return "i32";
  if (reduction === "any" || reduction === "all") return "bool";
  if (reduction === "shiftedMean" || reduction === "shiftedLogSumExp") return computeType(type);
  const widens = (reduction === "sum" || reduction === "prod") && !isFloat(numberType(type));
  return widens ? numberType(type) : type;
}

/** What a stage gives for each line, unless it is the last. */
export function stateTypes(
  reduction: Reduction,
  stage: ReductionStage,
  arithmetic: Arithmetic,
): ElementType[] {
  const { type, words } = statisticOf(reduction, stage, arithmetic).fold;
  return range(words).map(() => type);
}

export function reductionNode(
  reduction: Reduction,
  stage: ReductionStage,
  sources: readonly Value[],
  arithmetic: Arithmetic,
): FoldNode {
  const { term, fold, finish } = statisticOf(reduction, stage, arithmetic);
  const { type, isFirst, isLast } = stage;
  const types = isLast ? [reductionType(reduction, type)] : stateTypes(reduction, stage, arithmetic);
  return {
    kind: "fold",
    statistic: { term: isFirst ? term : undefined, fold, finish: isLast ? finish : undefined },
    sources,
    results: types.map((type) => ({ type, perLine: true })),
  };
}
