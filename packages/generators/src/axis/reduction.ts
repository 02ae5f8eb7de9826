// One statistic of lines of any length. A launch folds each segment; where a line has several, their states
// are a line in turn.

import { pick, range } from "../lists.js";
import type { View } from "../plan.js";
import type { Draft } from "./draft.js";
import { inputsOf, isFold, nodesFor, type FoldNode, type LineNode } from "./graph.js";
import { mapViews, type AxisJob, type Operand } from "./job.js";
import { AXIS, denseLines, sizesOf } from "./lines.js";
import { BLOCK, LANES, segmentCount } from "./order.js";
import { addJob } from "./pieces.js";
import { routeOf } from "./walks/choose.js";

/** With fewer segments than this, an invocation for each would leave a GPU idle. */
const FEW_SEGMENTS = 2 ** 16;

/** Splits a reduction into one that stores `count` states for each line, and one that merges them. */
function split(draft: Draft, job: AxisJob, name: string, count: number): [first: AxisJob, rest: AxisJob] {
  const { outer, inner } = sizesOf(job.positions);
  const whole = pick(job.nodes.filter(isFold), 0);
  const { term, fold, finish } = whole.statistic;
  const states = (perLine: boolean): Operand[] =>
    range(fold.words).map((word) => ({
      ...draft.workspace(`${name} ${word}`, denseLines(fold.type, outer, inner, count)),
      value: { type: fold.type, perLine },
    }));
  const part = (node: FoldNode, given: readonly Operand[], outputs: readonly Operand[]): AxisJob => {
    const replaced = job.nodes.map((other): LineNode => (other === whole ? node : other));
    const nodes = nodesFor(
      replaced,
      outputs.map(({ value }) => value),
    );
    const read = inputsOf(nodes);
    return { ...job, nodes, inputs: given.filter(({ value }) => read.includes(value)), outputs };
  };
  const [stored, loaded] = [states(true), states(false)];
  const folding = { ...whole, statistic: { term, fold }, results: stored.map(({ value }) => value) };
  const merging = { ...whole, statistic: { fold, finish }, sources: loaded.map(({ value }) => value) };
  return [
    part(folding, job.inputs, stored),
    {
      ...part(merging, [...loaded, ...job.inputs], job.outputs),
      positions: denseLines("u32", outer, inner, count),
    },
  ];
}

/** Gives the result of each segment, in two launches where one would leave a GPU idle. */
function addSegments(draft: Draft, job: AxisJob, level: number): void {
  const { outer, inner, lines, length } = sizesOf(job.positions);
  const segments = segmentCount(length);
  const narrow = draft.capabilities.serialLanes === undefined && lines * segments < FEW_SEGMENTS;
  if (!narrow || length <= BLOCK || routeOf(job, draft.target).direction === AXIS) {
    addJob(draft, job);
    return;
  }
  const [first, rest] = split(draft, job, `lanes ${level}`, segments * LANES);
  addJob(draft, { ...first, lanesApart: true });
  if (segments === 1) {
    addJob(draft, rest);
    return;
  }
  // The lanes of each segment are now a short line, and all the operands are dense states.
  const bySegment = (count: number) => (view: View) => denseLines(view.type, outer * segments, inner, count);
  addJob(draft, mapViews(rest, bySegment(LANES), bySegment(1)));
}

/** The job `isReduction`, and its outputs have one element on the axis. */
export function addReduction(draft: Draft, job: AxisJob, level = 0): void {
  const segments = segmentCount(sizesOf(job.positions).length);
  if (segments === 1) {
    addSegments(draft, job, level);
    return;
  }
  const [first, rest] = split(draft, job, `segments ${level}`, segments);
  addSegments(draft, first, level);
  addReduction(draft, rest, level + 1);
}
