// Runs a scan's job of any size. One whose operands pass the binding limit is halved, between lines or between
// spans, until they fit. Where one span alone reaches too far, its elements go through a dense copy.

import { halves, sliceView, type SlotView } from "../../elementwise/job.js";
import { copyProgram } from "../../elementwise/program.js";
import { pick } from "../../lists.js";
import type { Draft } from "../draft.js";
import { AXIS, denseLines, INNER, isBindable, isScattered, longestOf, OUTER, sizesOf } from "../lines.js";
import { mostGathered } from "../pieces.js";
import { mapOperands, operandsOf, type ScanJob } from "./job.js";
import { scanStep } from "./step.js";

function addGathered(draft: Draft, job: ScanJob): void {
  const copy = (from: SlotView, to: SlotView): void =>
    draft.mapLines(copyProgram(from.view.type), [from], [to]);
  const outputs: [SlotView, SlotView][] = [];
  let count = 0;
  const dense = mapOperands(job, (operand, role) => {
    const { outer, inner, length } = sizesOf(operand.view);
    const place = draft.workspace(`gathered ${count++}`, denseLines(operand.view.type, outer, inner, length));
    if (role === "input") copy(operand, place);
    else outputs.push([place, operand]);
    return { ...operand, ...place };
  });
  draft.steps.push(scanStep(dense, draft.target));
  for (const [from, to] of outputs) copy(from, to);
}

export function addScanJob(draft: Draft, job: ScanJob): void {
  const { capabilities } = draft;
  const views = operandsOf(job).map(({ view }) => view);
  if (views.every((view) => isBindable(view, capabilities))) {
    draft.steps.push(scanStep(job, draft.target));
    return;
  }
  const { shape } = job.x.view;
  const { lines, length } = sizesOf(job.x.view);
  const divisible = ([OUTER, INNER, AXIS] as const).filter(
    (dimension) => pick(shape, dimension) > (dimension === AXIS ? job.span : 1),
  );
  const dimension = longestOf(divisible, views);
  const isSmall = lines * length <= mostGathered(capabilities);
  if (
    dimension === undefined ||
    (isSmall && views.some((view) => isScattered(view, job.span, capabilities)))
  ) {
    addGathered(draft, job);
    return;
  }
  // A half starts at a multiple of a power of two that is no shorter, so it never cuts across what an offset covers.
  for (const [start, end] of halves(pick(shape, dimension))) {
    const half = mapOperands(job, (operand) => {
      const unit = dimension === AXIS ? operand.covers : 1;
      return {
        ...operand,
        view: sliceView(operand.view, dimension, Math.floor(start / unit), Math.ceil(end / unit)),
      };
    });
    addScanJob(draft, half);
  }
}
