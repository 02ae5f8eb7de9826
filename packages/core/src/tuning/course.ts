// One product on the device, on which candidates are checked and timed.

import { elementBytes, isFloat } from "@samebit/kernel/ir";
import { denseView, planMatmul, productType, repeated, sampleProduct } from "@samebit/generators";
import type { MatmulCandidate, SampleProduct, View } from "@samebit/generators";
import { Call, type CallOptions } from "../operations/call.js";
import { productLayout, type ProductLayout } from "../operations/matmul-layout.js";
import type { Runtime } from "../runtime.js";
import { encode } from "../tensor/host-data.js";
import { Tensor } from "../tensor/tensor.js";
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

export class Course {
  readonly #runtime: Runtime;
  readonly #product: Product;
  readonly #options: CallOptions;
  readonly #sample: SampleProduct;
  readonly #operands: readonly [Tensor, Tensor];
  readonly #layout: ProductLayout;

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
    const result = this.#tensor(poison, denseView(type, [batches, m, n]));
    this.#queue(candidate, result);
    const values = await result.read().finally(() => result.dispose());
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
    for (let count = 0; count < repeats; count++) this.#queue(candidate).dispose();
    await this.#runtime.finish();
    return (performance.now() - startMs) / repeats;
  }

  /** Frees the panels that candidates have packed, which differ from one to the next. */
  dropPanels(): void {
    for (const operand of this.#operands) operand.use("tune").storage.dropDerived(this.#runtime.engine.pool);
  }

  #queue(candidate: MatmulCandidate, into?: Tensor): Tensor {
    const [a, b] = this.#operands;
    const layout = this.#layout;
    const call = new Call("matmul", [a, b], this.#options);
    const result = into ?? call.result(productType(a.dtype), layout.shape);
    call.plan(
      { key: `matmul trial ${candidate.name}`, plan: (target) => planMatmul(layout, target, candidate) },
      [call.operand(a, layout.a), call.operand(b, layout.b)],
      [result],
    );
    return result;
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
    const stored = encode("tune", period, dtype).bytes;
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
    const { engine } = this.#runtime;
    return new Tensor(engine, engine.upload("tune", bytes), view, []);
  }
}
