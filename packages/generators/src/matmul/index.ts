export { liesInWords, mixesBytes, WORD_BYTES, zeroProgram } from "./bytes.js";
export { matmulCandidates, type MatmulCandidates } from "./candidates.js";
export { planMatmul } from "./planner.js";
export {
  matmulShapeClass,
  productType,
  type MatmulRequest,
  type MatmulShapeClass,
  type Prologue,
} from "./problem.js";
export { prologueObstacle } from "./prologues.js";
export { mayLoseSubnormals, REPAIR_BINDINGS } from "./subnormals.js";
export { matmulSwitches, type MatmulSwitchValues } from "./switches.js";
export { MATMUL_GENERATOR_VERSION, type MatmulCandidate } from "./variant.js";
export { repeated, sampleProduct, type SampleProduct } from "./sample.js";
export type { QuantisedFormat } from "./arrays.js";
export { MAX_QUANTISED_LENGTH } from "./quantised.js";
