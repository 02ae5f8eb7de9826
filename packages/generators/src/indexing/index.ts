export { firstTrueIndex, planFirstTrue } from "./first-true.js";
export { OUT_OF_RANGE, planGather, type OutOfRange } from "./gather.js";
export { planWindowCopy, type WindowCopy } from "./window.js";
