// Finds the first element of a condition that is true, for core to read back.

import type { Expr } from "@samebit/kernel/internal";
import type { Word } from "../axis/access.js";
import { Draft } from "../axis/draft.js";
import { foldNode, type Value } from "../axis/graph.js";
import { denseLines } from "../axis/lines.js";
import { addReduction } from "../axis/reduction.js";
import { maximumFold, type Term } from "../axis/statistics.js";
import { denseView, elementCount } from "../plan.js";
import type { Plan, Target, View } from "../plan.js";

/** Adds the steps that find the largest u32 term of an input with one axis. Gives the workspace that then holds it. */
export function addLargestTerm(draft: Draft, slot: number, view: View, term: Term): number {
  const finding = draft.workspace("finding", denseView("u32", [1])).slot;
  const line = { ...view, shape: [1, 1, ...view.shape], strides: [0, 0, ...view.strides] };
  const element: Value = { type: view.type, perLine: false };
  const fold = foldNode({ term, fold: maximumFold("u32") }, element, "u32");
  addReduction(draft, {
    nodes: [fold],
    inputs: [{ slot, view: line, value: element }],
    outputs: fold.results.map((value) => ({ slot: finding, view: denseLines("u32", 1, 1, 1), value })),
    positions: denseLines("u32", 1, 1, elementCount(view.shape)),
  });
  return finding;
}

/** The finding is the complement of the index, so the first is the largest, and 0 means none. */
export const firstTrueIndex = (finding: number): number => ~finding >>> 0;

/** The condition is slot 0, and has one axis, which is not empty. */
export function planFirstTrue(condition: View, target: Target): Plan {
  const draft = new Draft(target, 1);
  const emit = (holds: Expr, index: Word): Expr[] => [holds.ne(0).select(index.not(), 0)];
  const slot = addLargestTerm(draft, 0, condition, { key: "first true", emit });
  const problem = (finding: number): string | undefined =>
    finding === 0 ? undefined : `element ${firstTrueIndex(finding)} of the condition is true`;
  return { ...draft.finish(), indexCheck: { slot, problem } };
}
