// Runs a job of any size. One whose operands pass the binding limit is halved, between lines or between
// segments, until they fit; where one segment alone reaches too far, its elements are first copied together.

import type { Capabilities } from "@samebit/plugin-api";
import { halves } from "../elementwise/job.js";
import { copyProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";
import type { Draft } from "./draft.js";
import { operandsOf, sliceJob, type AxisJob } from "./job.js";
import { AXIS, denseLines, INNER, isBindable, isScattered, longestOf, OUTER, sizesOf } from "./lines.js";
import { SEGMENT } from "./order.js";
import { axisStep } from "./step.js";

/** The elements of a copy. It fills a quarter of a binding at most, so it is not scattered in turn. */
export const mostGathered = ({ limits }: Capabilities): number =>
  Math.min(2 ** 22, limits.maxBindingBytes / 32);

function gathered(draft: Draft, job: AxisJob): AxisJob {
  const inputs = job.inputs.map((input, at) => {
    if (!isScattered(input.view, SEGMENT, draft.capabilities)) return input;
    const { type } = input.view;
    const { outer, inner, length } = sizesOf(input.view);
    const copy = draft.workspace(`gathered ${at}`, denseLines(type, outer, inner, length));
    draft.mapLines(copyProgram(type), [input], [copy]);
    return { ...input, ...copy };
  });
  return { ...job, inputs };
}

export function addJob(draft: Draft, job: AxisJob): void {
  const { capabilities } = draft;
  const views = operandsOf(job).map(({ view }) => view);
  if (views.every((view) => isBindable(view, capabilities))) {
    draft.steps.push(axisStep(job, draft.target));
    return;
  }
  const { shape } = job.positions;
  const { lines, length } = sizesOf(job.positions);
  const small = lines * length <= mostGathered(capabilities);
  if (small && job.inputs.some(({ view }) => isScattered(view, SEGMENT, capabilities))) {
    addJob(draft, gathered(draft, job));
    return;
  }

  const divisible = ([OUTER, INNER, AXIS] as const).filter(
    (dimension) => pick(shape, dimension) > (dimension === AXIS ? SEGMENT : 1),
  );
  const dimension = longestOf(divisible, views);
  if (dimension === undefined) throw new RangeError("The device cannot bind one segment of an axis");
  for (const [start, end] of halves(pick(shape, dimension))) {
    addJob(draft, sliceJob(job, dimension, start, end));
  }
}
