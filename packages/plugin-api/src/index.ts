export type { Capabilities, DriverFault } from "./capabilities.js";
export { DeviceError, type DeviceErrorCode, type DeviceErrorOptions } from "./device-error.js";
export type { BufferRange, CompileOptions, Device, DeviceBuffer, Launch, Pipeline } from "./device.js";
export { CONTRACT_VERSION } from "./plugin.js";
export type { Adapter, BuildCache, Builder, BuildKey, DeviceOptions } from "./plugin.js";
export type { Plugin, PluginContext, Probe } from "./plugin.js";
export { DeviceQueue, type DeviceQueueOptions } from "./queue.js";
export { MATMUL_CHUNK_LENGTH } from "./registered.js";
export type { MatmulEpilogue, MatmulProblem, MatrixLayout, RegisteredKernel } from "./registered.js";
