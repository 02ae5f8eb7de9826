// Other packages' names that appear in core's own, so that a program needs no other import to spell them.
export { EnvironmentError } from "@samebit/env-registry";
export { defineKernel, KernelError } from "@samebit/kernel";
export type { ArrayRef, DefinedKernel, Expr, KernelBuilder, VariableRef } from "@samebit/kernel";
export type { Arithmetic } from "@samebit/lowering";
export { DeviceError, type Capabilities, type DeviceErrorCode, type Plugin } from "@samebit/plugin-api";
export { GateError } from "@samebit/policy";
export type { CallGrants, Explanation, Grant, Optimisation, PolicyControls } from "@samebit/policy";

export { listDevices, type BackendReport, type DeviceDescription } from "./devices/discovery.js";
export { SamebitError, type SamebitErrorCode } from "./errors.js";
export { openCache, type HostOptions } from "./host.js";
export type { CallOptions } from "./operations/call.js";
export {
  createRuntime,
  type DeviceInfo,
  type Runtime,
  type RuntimeOptions,
  type RuntimeStatistics,
} from "./runtime.js";
export type { Subnormals } from "@samebit/lowering";
export { switches } from "./switches.js";
export type { DataOf, DType, TypedData } from "./tensor/host-data.js";
export type { Tensor } from "./tensor/tensor.js";
export { matmul, matmulVariant, type MatmulOptions } from "./operations/matmul.js";

export { concat, writeRows } from "./operations/assembly.js";
export { arange, eye, full, randomNormal, randomUniform, zeros } from "./operations/creation.js";
export type { CreationOptions, RandomOptions } from "./operations/creation.js";
export { digest } from "./operations/digest.js";
export { abs, add, clamp, divide, floorDivide, maximum, minimum } from "./operations/elementwise.js";
export { multiply, negative, remainder, sign, square, subtract } from "./operations/elementwise.js";
export { cast, ceil, floor, round, trunc } from "./operations/elementwise.js";
export { cos, erf, erfc, exp, log, sin, sqrt, tanh } from "./operations/elementwise.js";
export { gelu, relu, sigmoid, silu } from "./operations/elementwise.js";
export { equal, greater, greaterEqual, isInf, isNan, less, lessEqual } from "./operations/elementwise.js";
export { logicalAnd, logicalNot, logicalOr, logicalXor, notEqual, where } from "./operations/elementwise.js";
export { gather, type GatherOptions } from "./operations/gather.js";
export type { FloatDType, IntegerDType, NumberDType } from "./operations/operator.js";
export { tril, triu } from "./operations/triangle.js";
export { broadcastTo, reshape, slice, transpose, type SliceRange } from "./operations/views.js";
export type { KernelArguments } from "./kernels/arguments.js";
export { kernelSource, launch, type LaunchOptions } from "./kernels/launch.js";
export type { AxisOptions } from "./operations/lines.js";
export { layerNorm, logSoftmax, rmsNorm, softmax, type NormOptions } from "./operations/normalisations.js";
export { argmax, argmin, max, mean, min, sum, type ReductionOptions } from "./operations/reductions.js";
export { topK, type TopKResult } from "./operations/top-k.js";
export type { TuneProduct } from "./tuning/products.js";
export type { TuneTrial } from "./tuning/search.js";
export { tune, type TuneOptions, type TuneProgress, type TuneResult } from "./tuning/tune.js";
