// Chooses how to scatter. Every method gives what going through each line's indices in order would.

import { isFloat } from "@samebit/kernel/ir";
import { Draft } from "../../axis/draft.js";
import { pick } from "../../lists.js";
import type { Plan, Target } from "../../plan.js";
import { piecesOf } from "../job.js";
import { addLastWins, atomicSteps } from "./atomic.js";
import { inOrderStep } from "./in-order.js";
import { jobOf, type Scatter } from "./lines.js";
import { addSorted } from "./sorted.js";

/** A GPU goes through a line of up to this many indices sooner than it would start the launches of another method. */
const SHORT_LINE = 32;

/** The plan's workspaces follow the `operandCount` slots. */
export function planScatter(scatter: Scatter, operandCount: number, target: Target): Plan {
  const draft = new Draft(target, operandCount);
  const { capabilities, steps } = draft;
  const job = jobOf(scatter);
  if (capabilities.serialLanes || pick(job.values.view.shape, scatter.axis) <= SHORT_LINE)
    for (const piece of piecesOf(job, capabilities)) steps.push(inOrderStep(piece, scatter, capabilities));
  else if (!scatter.adds) addLastWins(draft, scatter);
  else if (isFloat(job.table.view.type)) addSorted(draft, scatter);
  else steps.push(...atomicSteps(job, "add", capabilities));
  return draft.finish();
}
