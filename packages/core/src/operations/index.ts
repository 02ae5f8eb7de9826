// Every operation. The table of operations is made from these exports.

export { gelu, relu, sigmoid, silu } from "./activations.js";
export { abs, add, clamp, divide, floorDivide, maximum, minimum, multiply } from "./arithmetic.js";
export {
  ceil,
  floor,
  negative,
  remainder,
  round,
  sign,
  sqrt,
  square,
  subtract,
  trunc,
} from "./arithmetic.js";
export { concat, writeRows, type WriteRowsOptions } from "./assembly.js";
export { cast } from "./cast.js";
export { arange, eye, full, randomNormal, randomUniform, zeros } from "./creation.js";
export type { CreationOptions, RandomOptions } from "./creation.js";
export { cos, erf, erfc, exp, log, sin, tanh } from "./functions.js";
export { gather, type GatherOptions } from "./gather.js";
export { equal, greater, greaterEqual, isInf, isNan, less, lessEqual, notEqual } from "./logic.js";
export { logicalAnd, logicalNot, logicalOr, logicalXor, where } from "./logic.js";
export { matmul, type MatmulOptions } from "./matmul/matmul.js";
export { layerNorm, logSoftmax, rmsNorm, softmax, type NormOptions } from "./normalisations.js";
export { argmax, argmin, max, mean, min, sum, type ReductionOptions } from "./reductions.js";
export { slice, type SliceRange } from "./slice.js";
export { topK, type TopKResult } from "./top-k.js";
export { tril, triu } from "./triangle.js";
export { broadcastTo, reshape, transpose } from "./views.js";
