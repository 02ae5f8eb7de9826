import {
  divide,
  expandDims,
  failIf,
  gather,
  logSoftmax,
  mean,
  multiply,
  negative,
  squeeze,
  sum,
} from "@samebit/core";
import { takeAlongAxis, where, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operator, Operators } from "../operator.js";
import { indicesOf, type Floats } from "../types.js";
import { imagesOf, shapeAs } from "./checks.js";
import { asType, narrowed, wideAt } from "./floats.js";

const reductionOf = (node: Call | Node): "none" | "sum" | "mean" =>
  choice(node, "reduction", "mean", { none: "none", sum: "sum", mean: "mean" } as const);

/** Where a target counts. `undefined` if all do, as when the ignored one is past what the device can hold. */
function countedOf({ attributes }: Call, targets: Tensor<"i32">): Tensor<"bool"> | undefined {
  const ignored = attributes.int("ignore_index", Infinity);
  return ignored === (ignored | 0) ? targets.ne(ignored) : undefined;
}

/** A mean divides by the sum of the counted targets' weights. */
function likelihoodLoss(call: Call, logs: Floats): Tensor {
  const { batch, channels: classes, lengths } = imagesOf(logs.shape, 0);
  shapeAs(call, 1, [batch, ...lengths]);
  if (call.has(2)) shapeAs(call, 2, [classes]);
  const given = indicesOf(call, 1);
  const isCounted = countedOf(call, given);
  const isOutside = given.lt(0).or(given.ge(classes));
  const { opType } = call.node;
  const targets = failIf(given, isCounted?.and(isOutside) ?? isOutside, (place) =>
    invalidInput(`the target of ${opType} at [${place.join(", ")}] is not one of the ${classes} classes`),
  );
  const counted = (x: Floats): Floats => (isCounted ? where(isCounted, x, 0) : x);

  const picked = negative(
    squeeze(takeAlongAxis(logs, expandDims(targets, 1), { axis: 1, outOfRange: "zero" }), 1),
  );
  const weights = call.has(2) ? gather(wideAt(call, 2), targets, { outOfRange: "zero" }) : undefined;
  const losses = counted(weights ? multiply(picked, weights) : picked);
  if (reductionOf(call) !== "mean") return narrowed(call, reductionOf(call) === "sum" ? sum(losses) : losses);
  const shares = weights ? counted(weights) : isCounted && asType(isCounted, logs.dtype);
  return narrowed(call, shares ? divide(sum(losses), sum(shares)) : mean(losses));
}

function crossEntropyLoss(call: Call): Tensor[] {
  const logs = logSoftmax(wideAt(call, 0), 1);
  return [likelihoodLoss(call, logs), narrowed(call, logs)];
}

const common: Operator = { refuse: reading(reductionOf), mixesBatch: (node) => reductionOf(node) !== "none" };

export const losses: Operators = {
  NegativeLogLikelihoodLoss: { ...common, run: (call) => likelihoodLoss(call, wideAt(call, 0)) },
  SoftmaxCrossEntropyLoss: { ...common, run: crossEntropyLoss },
};
