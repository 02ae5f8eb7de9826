// From an IR kernel to a pipeline: one WebAssembly module, whose items are the launch's workgroups.

import { walk, type Kernel } from "@samebit/kernel/ir";
import { costModel, DeviceError } from "@samebit/plugin-api";
import type { BufferRange, CompileOptions } from "@samebit/plugin-api";
import { compileKernel, parameterWords, type CompilerTarget } from "./compiler/index.js";
import type { Block } from "./runtime/heap.js";
import type { CpuPipeline } from "./runtime/planner.js";
import type { Program } from "./runtime/step.js";
import { encodeModule, printModule } from "./wasm/index.js";

/** Places modules in a device. */
export interface Loader {
  load(bytes: Uint8Array): Promise<Program>;
  unload(program: Program): void;
}

const MAX_WORKGROUPS = 2 ** 31 - 1;
const REGISTER_LANES = 4;

/** How many times longer a kernel of multiply-adds takes where they are emulated. */
const EMULATION_SLOWDOWN = 20;

function usesFma({ body }: Kernel): boolean {
  let found = false;
  walk(
    body,
    (instruction) => (found ||= instruction.kind === "operation" && instruction.operation === "fma"),
  );
  return found;
}

function addressOf({ buffer, offsetBytes }: BufferRange<Block>): number {
  return buffer.address + offsetBytes;
}

export function sourceOf(kernel: Kernel, target: CompilerTarget): string {
  return printModule(compileKernel(kernel, target).module);
}

export async function compile(
  kernel: Kernel,
  { keep }: CompileOptions,
  target: CompilerTarget,
  loader: Loader,
): Promise<CpuPipeline> {
  const { module, scratchBytes } = compileKernel(kernel, target);
  const bytes = encodeModule(module);
  keep?.("wat", printModule(module));
  keep?.("wasm", bytes);
  const program = await loader.load(bytes);
  const cost = costModel(kernel, REGISTER_LANES);
  const slowdown = target.fusedMultiplyAdd || !usesFma(kernel) ? 1 : EMULATION_SLOWDOWN;
  return {
    statistics: { moduleBytes: bytes.length, scratchBytes },
    release: () => loader.unload(program),
    stepOf({ buffers, scalars, grid }) {
      const items = grid[0] * grid[1] * grid[2];
      if (items > MAX_WORKGROUPS) {
        throw new DeviceError(
          "driver",
          `A launch on the CPU has at most ${MAX_WORKGROUPS} workgroups, not ${items}`,
        );
      }
      const parameters = parameterWords(grid, buffers.map(addressOf), scalars);
      return { program, parameters, scratchBytes, items, nanoseconds: cost(scalars, grid) * slowdown };
    },
  };
}
