// All that the backend knows of a processor's instructions.

import type { Kernel } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { CompiledKernel } from "./compiled-kernel.js";

/** The addresses of the C functions that the runtime calls. */
export interface RuntimeImports {
  readonly waitSemaphore: number;
  readonly postSemaphore: number;
  readonly destroySemaphore: number;
  readonly joinThread: number;
  /** Gives nanoseconds. */
  readonly clock: number;
  readonly yieldProcessor: number;
  /** `(handle, byte, 1, word, 0)` */
  readonly notify: number;
  readonly free: number;
}

/** Offsets into the runtime's code. All but `copy` are C functions, and `layout.ts` describes what they work on. */
export interface RuntimeEntries {
  /** `(thread)`: a thread's whole life. */
  readonly serve: number;
  /** `(control, end)`: gives the threads the records before this position. */
  readonly submit: number;
  /** `(control, start, end)`: runs these records on the calling thread, while the others have none. */
  readonly run: number;
  /** `(control)`: makes the threads end soon. */
  readonly stop: number;
  /** `(control)`: waits for the stopped threads, and frees their semaphores. */
  readonly join: number;
  /** `(entry)`: makes the calls of a list, and frees it. */
  readonly runCalls: number;
  /** `(entry)`: frees one entry, and jumps to its call. So that call may unmap this code. */
  readonly jumpToCall: number;
  /** A kernel of one workgroup. Its parameters are a target's address, a source's, and a 64-bit size in bytes. */
  readonly copy: number;
}

export interface RuntimeCode {
  /** Position-independent. */
  readonly code: Uint8Array;
  readonly entries: RuntimeEntries;
}

export interface Processor<Set extends string> {
  readonly name: string;
  /** The instruction sets that it and the system support, narrowest first. */
  readonly sets: readonly Set[];
}

export type CompilerCapabilities = Pick<
  Capabilities,
  | "f64"
  | "serialLanes"
  | "narrowStorage"
  | "maskedAccess"
  | "exactOperations"
  | "fastOperations"
  | "subgroupSizes"
  | "matrixShapes"
>;

export interface Architecture<Set extends string = string> {
  readonly name: string;
  /** What the narrowest instruction set needs, for a message. */
  readonly requirement: string;
  /** It runs generated code, so it throws where the system forbids that. */
  detect(): Processor<Set>;
  runtimeCode(imports: RuntimeImports): RuntimeCode;
  compile(kernel: Kernel, set: Set): CompiledKernel;
  capabilities(set: Set): CompilerCapabilities;
  /** The f32 values in one vector register. */
  registerLanes(set: Set): number;
}
