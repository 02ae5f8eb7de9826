// What the compiler must know of the engine, and what it offers on any.

import type { Capabilities } from "@samebit/plugin-api";

export interface CompilerTarget {
  /** Several threads use the memory. */
  readonly sharedMemory: boolean;
  /** `relaxed_madd` exists, and rounds once. */
  readonly fusedMultiplyAdd: boolean;
}

export const compilerCapabilities = {
  f64: true,
  narrowStorage: ["f16", "bf16", "i8", "u8", "bool"],
  exactOperations: ["div", "sqrt", "minimum", "maximum", "widenF16", "dotBytes"],
  emulatesDotBytes: true,
  fastOperations: [],
  subgroupSizes: [],
  matrixShapes: [],
} as const satisfies Partial<Capabilities>;
