export { MatrixFileError } from "./errors.js";
export type { DType, Matrix, MatrixData } from "./matrix.js";
export type { NamedMatrix, ReadOptions, Remedies } from "./reading.js";
export { readMatrix } from "./read.js";
export { formatCsvRow, formatElement, formatMatrix } from "./text/print.js";
export { checkOutputPath, writeMatrix } from "./write.js";
