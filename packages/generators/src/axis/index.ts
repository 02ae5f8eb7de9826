export type { LineChain, LineMember } from "./chain.js";
export { planLineChain } from "./plan.js";
export { linesOf } from "./lines.js";
export type { Normalisation } from "./normalisers.js";
export { reductionType, type Reduction } from "./statistics.js";
export { softmaxSwitches } from "./switches.js";
export { planTopK } from "./top-k/plan.js";
