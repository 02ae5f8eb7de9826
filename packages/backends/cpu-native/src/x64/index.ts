// x86-64, as the rest of the backend sees it.

import type { Architecture } from "../architecture.js";
import { isWindows } from "../system/library.js";
import { compileKernel, compilerCapabilities, type VectorSetName } from "./compile.js";
import { detect } from "./runtime/detect.js";
import { runtimeCode } from "./runtime/index.js";
import { SYSTEM_V, WINDOWS } from "./runtime/routine.js";

const convention = isWindows ? WINDOWS : SYSTEM_V;

export const x64: Architecture<VectorSetName> = {
  name: "x86-64",
  requirement: "AVX2, FMA, F16C, BMI2 and LZCNT",
  detect: () => detect(convention),
  runtimeCode: (imports) => runtimeCode(imports, convention),
  compile: compileKernel,
  capabilities: compilerCapabilities,
  registerLanes: (set) => compilerCapabilities(set).serialLanes,
};
