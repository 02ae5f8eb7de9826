export type { ReductionArguments, ReductionOptions, VarianceOptions } from "./define-reduction.js";
export { norm, type NormOrder, type NormOrderOptions } from "./norm.js";
export { layerNorm, logSoftmax, rmsNorm, softmax, type NormOptions } from "./normalisations.js";
export { argsort, sort, topK, type SortOptions, type TopKResult } from "./ranking.js";
export { all, any, argmax, argmin, max, mean, min, prod, sum } from "./reductions.js";
export type { Accumulate, Locate, Quantify, Reduce, SumOf } from "./reductions.js";
export { cumprod, cumsum, type ScanOptions } from "./scans.js";
export { logSumExp, std, variance, type Spread } from "./shifted.js";
