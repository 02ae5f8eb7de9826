export { composePrograms } from "./elementwise/compose.js";
export { sliceView, type Consumer } from "./elementwise/job.js";
export { planElements } from "./elementwise/plan.js";
export { argumentWords, copyProgram } from "./elementwise/program.js";
export type { ArgumentType, ElementProgram, ElementValues } from "./elementwise/program.js";
export { bindView, denseView, elementCount, runsBackwards } from "./plan.js";
export type {
  BackendProgram,
  Binding,
  IndexCheck,
  Inverse,
  KernelProgram,
  KnownAnswer,
  Plan,
  Step,
  Target,
  View,
  Workspace,
} from "./plan.js";
export { matmulCandidates, type MatmulCandidates } from "./matmul/candidates.js";
export { planMatmul } from "./matmul/planner.js";
export {
  matmulShapeClass,
  productType,
  type MatmulRequest,
  type MatmulShapeClass,
  type Prologue,
} from "./matmul/problem.js";
export { prologueObstacle } from "./matmul/prologues.js";
export { mayLoseSubnormals, REPAIR_BINDINGS } from "./matmul/subnormals.js";
export { matmulSwitches, type MatmulSwitchValues } from "./matmul/switches.js";
export { MATMUL_GENERATOR_VERSION, type MatmulCandidate } from "./matmul/variant.js";
export { activations, GATE_CLOSED } from "./operators/activations.js";
export { castProgram } from "./operators/cast.js";
export { argumentType } from "./operators/define.js";
export { OUT_OF_RANGE, planGather, type OutOfRange } from "./operators/gather.js";
export { fillProgram, operatorProgram, type Operator } from "./operators/operators.js";
export { arangeProgram, diagonalArguments, eyeProgram, triangleProgram } from "./operators/positional.js";
export { randomProgram } from "./operators/random.js";
export { asElementProgram, findPerElement, loadedBuffers, type PerElement } from "./user/per-element.js";
export { planUserProducer } from "./user/producer.js";
export { planWindowCopy, type WindowCopy } from "./operators/window.js";
export type { LineChain, LineMember } from "./axis/chain.js";
export { planLineChain } from "./axis/plan.js";
export { linesOf } from "./axis/lines.js";
export type { Normalisation } from "./axis/normalisers.js";
export { reductionType, type Reduction } from "./axis/statistics.js";
export { softmaxSwitches } from "./axis/switches.js";
export { planTopK } from "./axis/top-k/plan.js";
export { findProductLoop, resolveProductLoop, type ProductLoop } from "./user/product-loop.js";
export { repeated, sampleProduct, type SampleProduct } from "./matmul/sample.js";
