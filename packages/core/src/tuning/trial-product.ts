// One product on the device, on which candidates are checked and timed.

import { elementBytes, isFloat } from "@samebit/kernel/ir";
import { denseView, productType, repeated, sampleProduct } from "@samebit/generators";
import type { MatmulCandidate, Plan, SampleProduct, View } from "@samebit/generators";
import type { Primitive } from "../graph/graph.js";
import { encode } from "../memory/encode.js";
import { Call, type CallOptions } from "../operations/call.js";
import { choiceOf, planChoice, type Choice } from "../operations/matmul/choice.js";
import { productLayout, type ProductLayout } from "../operations/matmul/layout.js";
import { upload } from "../operations/upload.js";
import type { Runtime, Tensor } from "../tensor/tensor.js";
import type { Product } from "./products.js";

/** A timing is at least this long, so that it measures the kernel and not the wait for it. */
const LEAST_MS = 4;
const MOST_REPEATS = 64;

/** The documented bound for a way of using the matrix units, in units of Σ|aᵢbᵢ|. */
function unitBound({ grants }: MatmulCandidate, k: number): number {
  const gamma = (terms: number): number => terms / Math.max(2 ** 23 - terms, 0);
  if (grants.includes("operand-rounding-f16")) return 2 ** -10 + 2 ** -22 + gamma(k);
  if (grants.includes("operand-rounding-bf16")) return 2 ** -7 + 2 ** -16 + gamma(k);
  return grants.includes("operand-rounding-bf16x3") ? 2 ** -22 + gamma(6 * k) : gamma(k);
}

/** B keeps its own buffer, so that no candidate is timed while it is unpacked from another's panels. */
function keepingOperands(plan: Plan): Plan {
  return { ...plan, workspaces: plan.workspaces?.map(({ sizeBytes, keep }) => ({ sizeBytes, keep })) };
}

/** A product of two matrices on one candidate, into a tensor that exists. */
const trialPrimitive: Primitive<{ readonly choice: Choice }> = {
  name: "matmul trial",
  plan({ attributes: { choice }, inputs, outputs }, planner) {
    const [a, b] = inputs.map(({ view }) => view);
    if (a && b)
      planner.add(
        {
          kind: "planned",
          key: `trial ${choice.key}`,
          plan: (target) => keepingOperands(planChoice(choice, { a, b }, target)),
        },
        inputs,
        outputs,
      );
  },
};

export class TrialProduct {
  readonly #runtime: Runtime;
  readonly #product: Product;
  readonly #options: CallOptions;
  readonly #sample: SampleProduct;
  readonly #operands: readonly [Tensor, Tensor];
  readonly #layout: ProductLayout;
  /** Of the last check. Timings write into it. */
  #result: Tensor | undefined;

  /** Make it inside a scope, which frees its operands. */
  constructor(runtime: Runtime, product: Product, options: CallOptions) {
    const { dtype, m, n, k, transposeA, transposeB } = product;
    this.#runtime = runtime;
    this.#product = product;
    this.#options = options;
    this.#sample = sampleProduct(dtype, m, n, k);
    const a = this.#upload(this.#sample.rows, m, !transposeA);
    const b = this.#upload(this.#sample.columns, n, transposeB);
    this.#operands = [a, b];
    this.#layout = productLayout(a.view, b.view, transposeA, transposeB);
  }

  /** Runs it once, and tells whether every element is right. */
  async check(candidate: MatmulCandidate): Promise<boolean> {
    const { dtype, batches, m, n, k } = this.#product;
    const type = productType(dtype);
    // A pooled buffer may hold the last candidate's result, which would hide elements that this one skips.
    const poison = new Uint8Array(batches * m * n * elementBytes[type]).fill(0x7f);
    this.#result?.dispose();
    this.#result = this.#tensor(poison, denseView(type, [batches, m, n]));
    this.#queue(candidate, this.#result);
    const values = await this.#result.read();
    const bound = isFloat(type) && candidate.grants.length > 0 ? unitBound(candidate, k) : undefined;
    for (let row = 0; row < batches * m; row++) {
      const sums = repeated(this.#sample.sums, row % m);
      for (const [first, { value, precise, magnitude }] of sums.entries()) {
        const [centre, slack] = bound === undefined ? [value, 0] : [precise, bound * magnitude];
        for (let column = first; column < n; column += sums.length)
          if (!(Math.abs(Number(values[row * n + column]) - centre) <= slack)) return false;
      }
    }
    return true;
  }

  /** Milliseconds for one product, with B resident. `expectedMs` decides how many are timed together. */
  async time(candidate: MatmulCandidate, expectedMs = Infinity): Promise<number> {
    const repeats = Math.max(1, Math.min(Math.ceil(LEAST_MS / expectedMs), MOST_REPEATS));
    const startMs = performance.now();
    for (let count = 0; count < repeats; count++) this.#queue(candidate, this.#result);
    await this.#runtime.finish();
    return (performance.now() - startMs) / repeats;
  }

  /** Frees the panels that candidates have packed, which differ from one to the next. */
  dropPanels(): void {
    for (const operand of this.#operands) operand.memory.storage.dropDerived(this.#runtime.engine.pool);
  }

  #queue(candidate: MatmulCandidate, into: Tensor | undefined): void {
    const [a, b] = this.#operands;
    const call = new Call({
      name: "matmul",
      tensors: [a, b],
      grants: this.#options.grants,
      callee: choiceOf,
    });
    call.record(trialPrimitive, {
      attributes: { choice: choiceOf(candidate) },
      inputs: [
        { ...a.memory, view: this.#layout.a },
        { ...b.memory, view: this.#layout.b },
      ],
      targets: into ? [into.memory] : [],
      // So that no repeat is dropped for being overwritten by the next.
      isPartial: true,
    });
  }

  /** `count` lines of K values, stored line by line when `alongK`, and else step by step. */
  #upload(lines: readonly Float64Array[], count: number, alongK: boolean): Tensor {
    const { dtype, batches, k } = this.#product;
    const period = alongK
      ? Float64Array.from(lines.flatMap((line) => [...line]))
      : Float64Array.from(
          { length: k * lines.length },
          (_, at) => repeated(lines, at)[Math.floor(at / lines.length)] ?? 0,
        );
    const stored = encode(period, dtype).bytes;
    const runs = alongK ? 1 : k;
    const [periodBytes, runBytes] = [stored.length / runs, (stored.length / runs / lines.length) * count];
    const bytes = new Uint8Array(batches * runs * runBytes);
    for (let run = 0; run < batches * runs; run++) {
      const into = bytes.subarray(run * runBytes, (run + 1) * runBytes);
      into.set(stored.subarray((run % runs) * periodBytes).subarray(0, periodBytes));
      for (let filled = periodBytes; filled < runBytes; filled *= 2) into.copyWithin(filled, 0, filled);
    }
    return this.#tensor(bytes, denseView(dtype, alongK ? [batches, count, k] : [batches, k, count]));
  }

  #tensor(bytes: Uint8Array, view: View): Tensor {
    return upload(this.#runtime, { view, pieces: [bytes] });
  }
}
