export type { LinalgDType } from "./arguments.js";
export { LinalgError, type LinalgErrorCode } from "./errors.js";
export { qr, type QrMode, type QrOptions, type QrResult } from "./operations/qr.js";
export * from "./spectral/index.js";
