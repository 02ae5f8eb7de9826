export type { LinalgDType } from "./arguments.js";
export { LinalgError, type LinalgErrorCode } from "./errors.js";
export { cholesky, type CholeskyOptions } from "./operations/cholesky.js";
export { cov, type CovOptions } from "./operations/cov.js";
export { lu, type Lu, type LuOptions, type LuResult } from "./operations/lu.js";
export { qr, type QrMode, type QrOptions, type QrResult } from "./operations/qr.js";
export { slogdet, type SlogdetResult } from "./operations/slogdet.js";
export { inv, solve, solveTriangular, type SolveTriangularOptions } from "./operations/solve.js";
export * from "./spectral/index.js";
