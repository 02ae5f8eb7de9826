// Running sums and products. Their order is a stored format, written out in docs/reductions.md.
//
// A line is groups within groups. An element's result is its running total in the innermost group, combined with
// the total of what comes before it in each group around that, from the inside out. So the last result of a group
// is exactly where the next one starts: results never fall while no element is negative.

import { sliceView } from "../../elementwise/job.js";
import { pick } from "../../lists.js";
import type { Plan, Target, View } from "../../plan.js";
import { Draft } from "../draft.js";
import { AXIS, denseLines, sizesOf } from "../lines.js";
import { reductionType } from "../catalogue.js";
import { numberType, productFold, sumFold } from "../statistics.js";
import type { ScanOperand } from "./job.js";
import { addScanJob } from "./pieces.js";

/** The members of a group at each level, innermost first. Together they hold 2³¹ elements. */
const GROUPS = [32, 256, 512, 512] as const;

/** A GPU's invocation takes a span of two levels where that is short, or where there are many. */
const PARALLEL = { shortLine: 128, manySpans: 2 ** 16 };

export interface Scan {
  readonly reduction: "sum" | "prod";
  readonly exclusive: boolean;
  readonly reverse: boolean;
}

function backwards(view: View): View {
  const { length } = sizesOf(view);
  const { offset } = sliceView(view, AXIS, length - 1, length);
  return { ...view, offset, strides: view.strides.with(AXIS, -pick(view.strides, AXIS)) };
}

/** The levels that a launch over the elements takes by itself. */
function levelsOf(x: View, { capabilities }: Target): 1 | 2 {
  const { lines, length } = sizesOf(x);
  const spans = lines * Math.ceil(length / (GROUPS[0] * GROUPS[1]));
  return capabilities.serialLanes || length <= PARALLEL.shortLine || spans >= PARALLEL.manySpans ? 2 : 1;
}

/** `lines` are in slot 0, and are not empty. Slot 1 is the dense result. */
export function planScan(lines: View, { reduction, exclusive, reverse }: Scan, target: Target): Plan {
  const draft = new Draft(target, 2);
  const { outer, inner, length } = sizesOf(lines);
  const fold = (reduction === "sum" ? sumFold : productFold)(numberType(lines.type));
  const [x, results] = [lines, denseLines(reductionType(reduction, lines.type), outer, inner, length)].map(
    (view, slot) => ({ slot, view: reverse ? backwards(view) : view, covers: 1 }),
  ) as [ScanOperand, ScanOperand];
  const workspace = (name: string, count: number, covers: number): ScanOperand => ({
    ...draft.workspace(name, denseLines(fold.type, outer, inner, count)),
    covers,
  });

  const levels = levelsOf(lines, target);
  const first = { fold, x, block: GROUPS[0], span: levels === 2 ? GROUPS[0] * GROUPS[1] : GROUPS[0] };
  const offsets: ScanOperand[] = [];
  let covers: number = first.span;
  let totals = length > covers ? workspace("totals", Math.ceil(length / covers), covers) : undefined;
  if (totals) addScanJob(draft, { ...first, totals });
  for (const group of GROUPS.slice(levels)) {
    if (!totals) break;
    const count = sizesOf(totals.view).length;
    const before = workspace(`offsets ${covers}`, count, 1);
    const next = count > group ? workspace(`totals ${covers}`, Math.ceil(count / group), group) : undefined;
    const job = { fold, x: { ...totals, covers: 1 }, block: group, span: group };
    addScanJob(draft, { ...job, results: before, exclusive: true, totals: next });
    offsets.push({ ...before, covers });
    [totals, covers] = [next, covers * group];
  }
  addScanJob(draft, { ...first, offsets, results, exclusive });
  return draft.finish();
}
