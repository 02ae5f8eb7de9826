// What a backend needs: the IR, its table of operations, and ways to read a kernel.

export { bitsOfF32, narrowBf16, narrowF16, widenBf16, widenF16, wordsOfF64 } from "./ir/float-bits.js";
export type * from "./ir/kernel.js";
export type { KernelTarget, Limits } from "./ir/limits.js";
export { isRequired, operations } from "./ir/operations.js";
export type { Meaning, Operation, OperationRule, OperationTable } from "./ir/operations.js";
export type { OptionalOperation, RequiredOperation, Signature } from "./ir/operations.js";
export { polynomials, termsKey, type Polynomial, type Term } from "./ir/polynomials.js";
export {
  carrierType,
  computeType,
  elementBytes,
  isFloat,
  isInteger,
  isNarrow,
  typeName,
  LANE_COUNTS,
} from "./ir/types.js";
export type { ComputeType, ElementType, FloatType, Lanes, NarrowType } from "./ir/types.js";
export type { ScalarType, Size3, ValueType } from "./ir/types.js";
export {
  breaksOut,
  hasBarrier,
  inputsOf,
  signatureOf,
  someInstruction,
  survey,
  walk,
  type Survey,
} from "./ir/walk.js";
export { serialiseWorkgroups } from "./serialise/serialise.js";
export type { Dialect, FragmentDialect, Operands } from "./source/dialect.js";
export { floatLiteral, printBody, sourceName } from "./source/printer.js";
export type { VectorOptions } from "./vectorise/vectorise.js";
