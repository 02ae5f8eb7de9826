// Reductions. A launch folds each segment; where a line has several, their states are a line in turn.

import { isFloat, type ElementType } from "@samebit/kernel/ir";
import type { SlotView } from "../elementwise/job.js";
import type { ElementProgram } from "../elementwise/program.js";
import { pick, range } from "../lists.js";
import type { Plan, Target, View } from "../plan.js";
import { Draft } from "./draft.js";
import { denseLines, sizesOf } from "./lines.js";
import { BLOCK, LANES, segmentCount } from "./order.js";
import { addJob } from "./pieces.js";
import { extreme, mean, numberType, placeOfExtreme, sumFold, type Statistic } from "./statistics.js";
import { goesAlong } from "./step.js";

export type Reduction = "sum" | "mean" | "max" | "min" | "argmax" | "argmin";

/** With fewer segments than this, an invocation for each would leave a GPU idle. */
const FEW_SEGMENTS = 2 ** 16;

export function reductionType(reduction: Reduction, type: ElementType): ElementType {
  if (reduction === "argmax" || reduction === "argmin") return "i32";
  return reduction === "sum" && (type === "i8" || type === "bool") ? "i32" : type;
}

function statisticOf(reduction: Reduction, x: View): Statistic {
  const type = numberType(x.type);
  switch (reduction) {
    case "sum":
      return { fold: sumFold(type) };
    case "mean":
      if (!isFloat(type)) throw new TypeError("A mean needs floats");
      return mean(type, sizesOf(x).length);
    case "max":
    case "min":
      return extreme(type, reduction);
    case "argmax":
    case "argmin":
      return placeOfExtreme(type, reduction);
  }
}

export interface Reducing {
  readonly sources: readonly SlotView[];
  /** The earlier statistics that the term reads, with the sources' shape. */
  readonly known: readonly SlotView[];
  readonly statistic: Statistic;
  /** Dense, with an element for each line. */
  readonly result: { readonly slot: number; readonly type: ElementType };
}

export function addReduction(draft: Draft, { sources, known, statistic, result }: Reducing, level = 0): void {
  const source = pick(sources, 0).view;
  const { outer, inner, lines, length } = sizesOf(source);
  const { term, fold, finish } = statistic;
  const segments = segmentCount(length);
  const states = (name: string, count: number): SlotView[] =>
    range(fold.words).map((word) =>
      draft.workspace(`${name} ${level} ${word}`, denseLines(fold.type, outer, inner, count)),
    );
  const outputs =
    segments > 1
      ? states("segments", segments)
      : [{ slot: result.slot, view: denseLines(result.type, outer, inner, 1) }];
  const last = { fold, finish: segments > 1 ? undefined : finish };
  const first = { sources, others: known, firstIndex: 0 };

  const narrow = draft.capabilities.serialLanes === undefined && lines * segments < FEW_SEGMENTS;
  if (narrow && length > BLOCK && !goesAlong(source, draft.target)) {
    const lanes = states("lanes", segments * LANES);
    addJob(draft, { ...first, outputs: lanes, statistics: [{ term, fold }], lanesApart: true });
    // The lanes of each segment are now a short line.
    const bySegment = (count: number) => (operand: SlotView) => ({
      slot: operand.slot,
      view: denseLines(operand.view.type, outer * segments, inner, count),
    });
    const merged = { sources: lanes.map(bySegment(LANES)), outputs: outputs.map(bySegment(1)) };
    addJob(draft, { ...merged, others: [], statistics: [last], firstIndex: 0 });
  } else addJob(draft, { ...first, outputs, statistics: [{ term, ...last }] });

  if (segments > 1)
    addReduction(draft, { sources: outputs, known: [], statistic: { fold, finish }, result }, level + 1);
}

function constant(type: ElementType, value: number): ElementProgram {
  return {
    key: `constant ${type} ${value}`,
    inputs: [],
    arguments: [],
    outputs: [type],
    emit: (k) => [k.constant(numberType(type), value)],
  };
}

/** `x` is lines, in slot 0, and slot 1 is the dense result. Only a sum or a mean may have empty lines. */
export function planReduction(reduction: Reduction, x: View, target: Target): Plan {
  const draft = new Draft(target, 2);
  const { outer, inner, lines, length } = sizesOf(x);
  const type = reductionType(reduction, x.type);
  if (lines === 0 || length === 0) {
    const output = { slot: 1, view: denseLines(type, outer, inner, 1) };
    draft.mapLines(constant(type, reduction === "mean" ? NaN : 0), [], [output]);
  } else {
    const statistic = statisticOf(reduction, x);
    addReduction(draft, { sources: [{ slot: 0, view: x }], known: [], statistic, result: { slot: 1, type } });
  }
  return draft.finish();
}
