// One launch of a scan. It takes each span of its lines by itself: it folds along the span's blocks, and along
// their totals.

import type { SlotView } from "../../elementwise/job.js";
import type { Fold } from "../statistics.js";

/** Lines with one element for every `covers` elements of x, which is a power of two. */
export interface ScanOperand extends SlotView {
  readonly covers: number;
}

export interface ScanJob {
  readonly fold: Fold;
  readonly block: number;
  readonly span: number;
  readonly x: ScanOperand;
  /** Each result is combined with these in turn. Each covers whole spans. */
  readonly offsets?: readonly ScanOperand[] | undefined;
  readonly results?: ScanOperand | undefined;
  /** A result leaves out its own element. */
  readonly exclusive?: boolean | undefined;
  /** Takes the fold of each whole span. */
  readonly totals?: ScanOperand | undefined;
}

export function operandsOf({ x, offsets = [], results, totals }: ScanJob): ScanOperand[] {
  return [x, ...offsets, ...[results, totals].filter((operand) => operand !== undefined)];
}

export function mapOperands(
  job: ScanJob,
  change: (operand: ScanOperand, role: "input" | "output") => ScanOperand,
): ScanJob {
  const { x, offsets, results, totals } = job;
  return {
    ...job,
    x: change(x, "input"),
    offsets: offsets?.map((offset) => change(offset, "input")),
    results: results && change(results, "output"),
    totals: totals && change(totals, "output"),
  };
}
