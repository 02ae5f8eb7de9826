export { firstTrueIndex, planFirstTrue } from "./first-true.js";
export type { SlotView } from "../elementwise/job.js";
export { planIndexCheck } from "./check.js";
export { gatherSteps } from "./gather.js";
export { tableAlong, type ByOperand, type IndexedJob } from "./job.js";
export { oneHotProgram, positionsProgram } from "./programs.js";
export type { Scatter } from "./scatter/lines.js";
export { planScatter } from "./scatter/plan.js";
export { planWindowCopy, type WindowCopy } from "./window.js";
