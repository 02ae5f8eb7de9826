// What is worked out once for each of a user's kernels, so that a warm launch never walks its IR.

import { KernelError, type DefinedKernel, type Kernel } from "@samebit/kernel";
import {
  canonicaliseNaNBits,
  findUnrolling,
  guardAccesses,
  guardLoops,
  whyUnsupported,
  unroll,
} from "@samebit/kernel/internal";
import { survey, type MatrixShape } from "@samebit/kernel/ir";
import {
  asElementProgram,
  findPerElement,
  findProductLoop,
  type ProductLoop,
  loadedBuffers,
  type ElementProgram,
  type PerElement,
} from "@samebit/generators";
import type { Capabilities } from "@samebit/plugin-api";
import type { Snapshot } from "@samebit/policy";
import { USER_KEY } from "../../execute/saved-pipelines.js";
import type { Engine } from "../../execute/engine.js";
import { invalid } from "../../errors.js";

/** How a kernel's buffers are guarded: not at all, by their lengths, or by their lengths and offsets. */
export type Guards = "none" | "lengths" | "offsets";

let analysedCount = 0;

export class Analysis {
  readonly key = `${USER_KEY}${analysedCount++}`;
  readonly kernel: Kernel;
  /** Its buffers, by their numbers: those that it loads from, and those that it may write. */
  readonly loaded: readonly number[];
  readonly written: readonly number[];
  /** Its inputs, and the outputs that it loads from. */
  readonly read: readonly number[];
  readonly matrixShapes: readonly MatrixShape[];
  readonly perElement: PerElement | undefined;
  readonly elementProgram: ElementProgram | undefined;
  /** Or why it is none. */
  readonly productLoop: ProductLoop | string | undefined;

  readonly #unrolling: ReturnType<typeof findUnrolling>;
  readonly #unsupported = new WeakMap<Capabilities, string | undefined>();
  readonly #forms = new Map<string, Kernel>();

  constructor(defined: Kernel) {
    const kernel = (this.kernel = canonicaliseNaNBits(defined));
    this.loaded = loadedBuffers(kernel);
    const bindings = [...kernel.buffers.keys()];
    this.written = bindings.filter((binding) => kernel.buffers[binding]?.writable);
    this.read = bindings.filter(
      (binding) => this.loaded.includes(binding) || !this.written.includes(binding),
    );
    this.matrixShapes = [...survey(kernel).fragments].map(({ shape }) => shape);
    this.perElement = findPerElement(kernel);
    this.elementProgram = this.perElement && asElementProgram(kernel, this.perElement, this.key);
    this.productLoop = this.matrixShapes.length > 0 ? undefined : findProductLoop(kernel);
    this.#unrolling = findUnrolling(kernel);
  }

  /** Throws where the kernel may not, or cannot, run here. Gives whether its loops are unrolled. */
  admit({ target: { capabilities }, open }: Engine, policy: Snapshot): boolean {
    // Scalars are left out, since any number of them can spill into a buffer.
    if (!this.#unsupported.has(capabilities))
      this.#unsupported.set(capabilities, whyUnsupported({ ...this.kernel, scalars: [] }, capabilities));
    const problem = this.#unsupported.get(capabilities);
    if (this.matrixShapes.length > 0) {
      const exact = this.matrixShapes.every(({ operand }) => operand === "i8");
      policy.require("coopmat-gate", open.id, problem ?? [{ needs: exact ? [] : ["accumulation-order"] }]);
    }
    if (problem !== undefined)
      throw new KernelError(this.kernel.name, `${open.id} cannot run it: ${problem}`);

    const { loops, refusals } = this.#unrolling;
    const generator = `gen:${capabilities.language}`;
    for (const why of refusals) policy.decide("unroll", generator, why);
    return loops.size > 0 && policy.decide("unroll", generator, [{}]).applied;
  }

  /** The kernel as it is compiled. */
  form(unrolled: boolean, guards: Guards, { serialLanes, slowCompiler }: Capabilities): Kernel {
    const isAlone = this.kernel.workgroupSize.every((size) => size === 1);
    const testsAhead = isAlone && serialLanes !== undefined && !slowCompiler;
    const key = `${String(unrolled)} ${guards} ${String(testsAhead)}`;
    let form = this.#forms.get(key);
    if (!form) {
      form = guardLoops(unrolled ? unroll(this.kernel, this.#unrolling) : this.kernel);
      if (guards !== "none") form = guardAccesses(form, { offsets: guards === "offsets", testsAhead });
      this.#forms.set(key, form);
    }
    return form;
  }
}

const analyses = new WeakMap<Kernel, Analysis>();

export function analyse(operation: string, kernel: DefinedKernel): Analysis {
  let analysis = analyses.get(kernel);
  if (analysis) return analysis;
  if (!(kernel as Partial<DefinedKernel> | undefined)?.parameters)
    throw invalid(operation, "expected a kernel made by defineKernel");
  analysis = new Analysis(kernel);
  analyses.set(kernel, analysis);
  return analysis;
}
