export { layerNorm, logSoftmax, rmsNorm, softmax, type NormOptions } from "./normalisations.js";
export { argmax, argmin, max, mean, min, sum, type ReductionOptions } from "./reductions.js";
export { topK, type TopKResult } from "./top-k.js";
