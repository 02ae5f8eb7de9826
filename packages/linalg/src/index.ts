export type { LinalgDType } from "./arguments.js";
export { LinalgError, type LinalgErrorCode } from "./errors.js";
export * from "./spectral/index.js";
