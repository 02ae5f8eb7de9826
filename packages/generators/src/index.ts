export * from "./attention/index.js";
export * from "./axis/index.js";
export * from "./images/index.js";
export * from "./indexing/index.js";
export * from "./matmul/index.js";
export * from "./operators/index.js";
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
export { asElementProgram, findPerElement, loadedBuffers, type PerElement } from "./user/per-element.js";
export { planUserProducer } from "./user/producer.js";
export { findProductLoop, resolveProductLoop, type ProductLoop } from "./user/product-loop.js";
