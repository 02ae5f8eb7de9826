// From an IR kernel to x86-64 code.
//
// The code's own convention is the same on every system. It is entered with the parameters in rdi, the scratch
// memory in rsi, and x, endX, y and z in edx, ecx, r8d and r9d. It may change every register but rsp.

import { serialiseWorkgroups, type Kernel } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { CompiledKernel } from "../compiled-kernel.js";
import { allocate } from "../compiler/allocate.js";
import { Output } from "./output.js";
import { avx2 } from "./select/avx2.js";
import { avx512 } from "./select/avx512.js";
import { selectKernel } from "./select/kernel.js";
import type { VectorSet } from "./select/vector-set.js";
import { registersOf, write } from "./write.js";

const VECTOR_SETS = {
  avx2,
  "avx2-vnni": { ...avx2, dotBytes: "{vex} vpdpbusd" },
  avx512,
  "avx512-vnni": { ...avx512, dotBytes: "vpdpbusd" },
} as const satisfies Record<string, VectorSet>;

export type VectorSetName = keyof typeof VECTOR_SETS;

export type CompilerCapabilities = Pick<
  Capabilities,
  | "f64"
  | "emulatesDotBytes"
  | "prefetches"
  | "narrowStorage"
  | "exactOperations"
  | "fastOperations"
  | "subgroupSizes"
  | "matrixShapes"
> &
  Required<Pick<Capabilities, "maskedAccess">> & { readonly serialLanes: 8 | 16 };

export function compilerCapabilities(name: VectorSetName): CompilerCapabilities {
  return {
    f64: true,
    serialLanes: VECTOR_SETS[name].bits === 512 ? 16 : 8,
    prefetches: true,
    narrowStorage: ["f16", "bf16", "i8", "u8", "bool"],
    maskedAccess: ["f64", "f32", "i32", "u32"],
    exactOperations: ["div", "sqrt", "minimum", "maximum", "widenF16", "narrowF16", "dotBytes"],
    emulatesDotBytes: !VECTOR_SETS[name].dotBytes,
    fastOperations: [],
    subgroupSizes: [],
    matrixShapes: [],
  };
}

export function compileKernel(kernel: Kernel, name: VectorSetName): CompiledKernel {
  const set = VECTOR_SETS[name];
  const { serialLanes: lanes, maskedAccess } = compilerCapabilities(name);
  const { items, entry, arraysEndBytes } = selectKernel(
    serialiseWorkgroups(kernel, { lanes, maxLanes: 16, maskedAccess }),
    set,
  );
  const allocation = allocate(items, registersOf(set), entry);
  const out = new Output(set.bits);
  const scratchBytes = write(out, allocation, arraysEndBytes);
  const code = out.finish();
  return {
    code,
    scratchBytes,
    statistics: { codeBytes: code.length, scratchBytes, spillBytes: scratchBytes - arraysEndBytes },
    listing: () => out.listing(),
  };
}
