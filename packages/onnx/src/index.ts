export { OnnxError, type OnnxErrorCode } from "./errors.js";
export type { Dimension, ValueInfo } from "./format/graph.js";
export type { HostTensor, ModelInput } from "./inputs.js";
export {
  describeModel,
  loadModel,
  type LoadOptions,
  type ModelDescription,
  type ModelSource,
} from "./load.js";
export type { Model, NodeInfo, RunOptions } from "./model.js";
export type { ModelOutput } from "./outputs.js";
