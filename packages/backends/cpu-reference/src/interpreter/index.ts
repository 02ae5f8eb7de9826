// The checking mode: it gives the IR its meaning, and refuses what the IR leaves undefined.

import type { MatrixShape } from "@samebit/kernel/ir";
import type { Adapter } from "@samebit/plugin-api";
import { InterpreterDevice } from "./device.js";

/** It runs any shape. These are the ones that hardware commonly has. */
const matrixShapes: MatrixShape[] = [
  { m: 16, n: 16, k: 16, operand: "f16", accumulator: "f32" },
  { m: 16, n: 16, k: 16, operand: "bf16", accumulator: "f32" },
  { m: 16, n: 16, k: 32, operand: "i8", accumulator: "i32" },
  { m: 16, n: 16, k: 16, operand: "i8", accumulator: "i32" },
  { m: 16, n: 8, k: 16, operand: "f16", accumulator: "f32" },
  { m: 8, n: 8, k: 8, operand: "f16", accumulator: "f32" },
  { m: 8, n: 8, k: 8, operand: "bf16", accumulator: "f32" },
];

export const interpreterAdapter: Adapter = {
  capabilities: {
    name: "Checking interpreter",
    kind: "software",
    driver: "Samebit's IR interpreter",
    language: "ir",
    limits: {
      maxWorkgroupInvocations: 1024,
      maxWorkgroupSize: [1024, 1024, 64],
      maxWorkgroupBytes: 65536,
      maxGrid: [2 ** 31 - 1, 65535, 65535],
      maxBindings: 32,
      maxBindingBytes: 2 ** 30,
      maxBufferBytes: 2 ** 30,
      bindingAlignmentBytes: 1,
      maxScalarBytes: 4096,
      maxVectorLanes: 32,
    },
    f64: true,
    subgroupSizes: [32, 64, 16, 8, 4],
    matrixShapes,
    narrowStorage: ["f16", "bf16", "i8", "u8", "bool"],
    maskedAccess: ["f64", "f32", "f16", "bf16", "i32", "u32", "i8", "u8", "bool"],
    exactOperations: ["div", "sqrt", "minimum", "maximum", "widenF16", "narrowF16", "dotBytes"],
    fastOperations: ["exp", "log", "tanh", "sin", "cos"],
    specifiedArithmetic: true,
    checksAccesses: true,
  },
  open: (options) => Promise.resolve(new InterpreterDevice(options)),
};
