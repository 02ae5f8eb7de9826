// The matrix product that the device offers to core. Every path sums each chunk in index order with a
// fused multiply-add, and adds the chunks in order, so all give the reference bits.

import type { MatmulEpilogue, MatmulProblem, RegisteredKernel } from "@samebit/plugin-api";
import { addressOf, type Loader } from "../compile.js";
import type { CompilerTarget } from "../compiler/index.js";
import type { Block } from "../runtime/heap.js";
import type { CpuPipeline, JobBuilder } from "../runtime/planner.js";
import type { Program, Step } from "../runtime/step.js";
import { encodeModule, type WasmFunction } from "../wasm/index.js";
import { withAddresses, type Addresses } from "./blocks.js";
import { defineDots } from "./dots.js";
import { elementsOf, tileElementsOf, type OperandType } from "./elements.js";
import { isBetterSplit, isBetterTransposed, productOf, stepOf, transposed, variantOf } from "./plan.js";
import type { Product, Variant } from "./plan.js";
import { defineFill, residentOf, type Resident } from "./resident.js";
import { defineJoin, splitSteps } from "./split.js";
import { defineAxpy } from "./axpy.js";
import { defineTiled } from "./tiled.js";
import { defineUnpacked } from "./unpacked.js";

const EMULATION_SLOWDOWN = 30;

/** The kernels' loops step past `k` in 32 bits. */
const MAX_DEPTH = 2 ** 31;

function defineVariant(variant: Variant, fusedMultiplyAdd: boolean): WasmFunction {
  switch (variant.kernel) {
    case "tiled":
      return defineTiled(tileElementsOf(variant.type, fusedMultiplyAdd), variant.tile, variant.a, variant.b);
    case "dots":
      return defineDots(elementsOf(variant.type, fusedMultiplyAdd), variant.rows, variant.b);
    case "unpacked":
      return defineUnpacked(elementsOf(variant.type, fusedMultiplyAdd), variant.rows);
    case "axpy":
      return defineAxpy(elementsOf(variant.type, fusedMultiplyAdd), variant.rows);
  }
}

/** The epilogue is one more step of the same job, over C in place. */
function withEpilogue(
  product: CpuPipeline,
  problem: MatmulProblem,
  epilogue: MatmulEpilogue<CpuPipeline>,
): CpuPipeline {
  const grid = [Math.ceil(problem.n / epilogue.columnsPerWorkgroup), problem.batches * problem.m, 1] as const;
  return {
    plan(launch, job) {
      product.plan(launch, job);
      epilogue.pipeline.plan({ buffers: launch.buffers.slice(2), scalars: launch.scalars, grid }, job);
    },
  };
}

export function registeredMatmul(
  target: CompilerTarget,
  threads: number,
  loader: Loader,
): RegisteredKernel<CpuPipeline> {
  const { sharedMemory, fusedMultiplyAdd } = target;
  const machine = { threads, slowdown: fusedMultiplyAdd ? 1 : EMULATION_SLOWDOWN };
  const programs = new Map<string, Promise<Program>>();

  /** `name` says all that shapes the module. */
  function programOf(name: readonly unknown[], define: () => WasmFunction): Promise<Program> {
    const key = JSON.stringify(name);
    let program = programs.get(key);
    if (!program) {
      program = loader.load(encodeModule({ sharedMemory, exports: [define()] }));
      programs.set(key, program);
      program.catch(() => programs.delete(key));
    }
    return program;
  }

  /** Gives a function that adds the product's steps to a job. Only the addresses differ between launches. */
  async function plannerOf(
    variant: Variant,
    product: Product,
  ): Promise<(at: Addresses, job: JobBuilder) => void> {
    const { type } = variant;
    const program = await programOf([variant], () => defineVariant(variant, fusedMultiplyAdd));
    const multiply = (part: Product): Step => ({ program, ...stepOf(variant, part, machine) });
    if (isBetterSplit(variant, product, machine)) {
      const join = await programOf(["join", type], () => defineJoin(elementsOf(type, fusedMultiplyAdd)));
      return (at, job) => {
        const steps = splitSteps({ ...product, ...at }, join, multiply, (sizeBytes) =>
          job.workspace(sizeBytes),
        );
        for (const step of steps) job.add(step);
      };
    }
    const { parameters, scratchBytes, items, nanoseconds } = multiply(product);
    return (at, job) =>
      job.add({ program, parameters: withAddresses(parameters, at), scratchBytes, items, nanoseconds });
  }

  /** Likewise, reading the resident operand's cached panels. The function gives false while there are none. */
  async function cachedPlannerOf(
    resident: Resident,
  ): Promise<(at: Addresses, buffer: Block, job: JobBuilder) => boolean> {
    const { side, width, adjacency, layout, sourceBytes, packedBytes, variant } = resident;
    const define = (): WasmFunction => defineFill(tileElementsOf(variant.type, fusedMultiplyAdd), resident);
    const fill = await programOf(["fill", variant.type, width, adjacency], define);
    const plan = await plannerOf(variant, resident.product);
    return (at, buffer, job) => {
      const key = `${at[side] - buffer.address} ${layout}`;
      const panels = job.panels({ buffer, key, sourceBytes, packedBytes });
      if (!panels) return false;
      const { address } = panels.block;
      if (!panels.filled) job.add(resident.fill(fill, at[side], address));
      plan({ ...at, [side]: address }, job);
      return true;
    };
  }

  async function compileProduct(type: OperandType, problem: MatmulProblem): Promise<CpuPipeline> {
    const upright = productOf(type, problem);
    const swapped = isBetterTransposed(upright);
    const product = swapped ? transposed(upright) : upright;
    const variant = variantOf(type, product, target);
    const resident = residentOf(variant, product);
    const plan = await plannerOf(variant, product);
    const planCached = resident && (await cachedPlannerOf(resident));
    return {
      plan({ buffers }, job) {
        const a = buffers[swapped ? 1 : 0];
        const b = buffers[swapped ? 0 : 1];
        const c = buffers[2];
        if (!a || !b || !c) throw new TypeError("A matrix product is launched with A, B and C");
        const at = { a: product.a + addressOf(a), b: product.b + addressOf(b), c: addressOf(c) };
        job.writes(c.buffer);
        if (!planCached?.(at, (resident?.side === "a" ? a : b).buffer, job)) plan(at, job);
      },
    };
  }

  return {
    operation: "matmul",
    name: "wasm-simd",
    grants: [],
    takesEpilogue: true,
    accepts: ({ type, k }) => type !== "bool" && k <= MAX_DEPTH,
    async compile(problem, epilogue) {
      if (problem.type === "bool") throw new TypeError("There is no matrix product of bool");
      const product = await compileProduct(problem.type, problem);
      return epilogue ? withEpilogue(product, problem, epilogue) : product;
    },
  };
}
