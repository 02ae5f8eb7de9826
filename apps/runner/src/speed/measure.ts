// Times one shape on random data, and compares its result with the same sums in f64.

import { matmul, matmulVariant, randomNormal, softmax, type Runtime, type Tensor } from "@samebit/core";
import type { SpeedOptions } from "./devices.js";
import type { ProductShape, Shape } from "./shapes.js";

export interface BenchOptions extends SpeedOptions {
  readonly repeat: number;
  readonly matrixUnits?: boolean;
}

export interface Measurement {
  readonly shape: string;
  readonly dtype: string;
  readonly medianMs: number;
  /** The middle half of the timings spans this share of the median. */
  readonly spread: number;
  readonly rate: number;
  readonly unit: "GFLOP/s" | "GB/s";
  /** ‖result − f64‖ / ‖f64‖, over a sample of the result. */
  readonly error: number;
  readonly variant?: string | undefined;
}

interface Work {
  readonly run: () => Tensor;
  /** Billions of operations or bytes in one run. */
  readonly amount: number;
  readonly unit: Measurement["unit"];
  readonly variant?: string;
  /** Gives a function from a place in the result to its value in f64. */
  readonly reference: () => Promise<(row: number, column: number) => number>;
}

const SAMPLED_ELEMENTS = 256;
/** Short runs are timed together, for about this long. */
const TIMING_MS = 10;
const MOST_TOGETHER = 64;
const BYTES = { f64: 8, f32: 4, f16: 2, bf16: 2 };

function productWork(runtime: Runtime, shape: ProductShape, { dtype, matrixUnits }: BenchOptions): Work {
  const { m, n, k, transposeA, transposeB } = shape;
  const a = randomNormal(runtime, transposeA ? [k, m] : [m, k], { seed: 1, dtype });
  const b = randomNormal(runtime, transposeB ? [n, k] : [k, n], { seed: 2, dtype });
  const options = { transposeA, transposeB, matrixUnits };
  const isVector = m === 1 || n === 1;
  return {
    run: () => matmul(a, b, options),
    amount: (isVector ? (m * k + k * n + m * n) * BYTES[dtype] : 2 * m * n * k) / 1e9,
    unit: isVector ? "GB/s" : "GFLOP/s",
    variant: matmulVariant(a, b, options),
    async reference() {
      const [left, right] = [await a.read(), await b.read()];
      return (row, column) => {
        let sum = 0;
        for (let at = 0; at < k; at++) {
          const factor = left[transposeA ? at * m + row : row * k + at] ?? NaN;
          sum += factor * (right[transposeB ? column * k + at : at * n + column] ?? NaN);
        }
        return sum;
      };
    },
  };
}

function softmaxWork(runtime: Runtime, { m, n }: Shape, { dtype }: BenchOptions): Work {
  const x = randomNormal(runtime, [m, n], { seed: 1, dtype });
  return {
    run: () => softmax(x),
    amount: (2 * m * n * BYTES[dtype]) / 1e9,
    unit: "GB/s",
    async reference() {
      const values = await x.read();
      const totals = new Map<number, number>();
      return (row, column) => {
        let total = totals.get(row) ?? 0;
        if (total === 0)
          for (const value of values.subarray(row * n, (row + 1) * n)) total += Math.exp(value);
        totals.set(row, total);
        return Math.exp(values[row * n + column] ?? NaN) / total;
      };
    },
  };
}

async function errorOf({ run, reference }: Work, { m, n }: Shape): Promise<number> {
  using result = run();
  const [values, expected] = [await result.read(), await reference()];
  let [squaredError, squaredNorm] = [0, 0];
  for (let sample = 0; sample < SAMPLED_ELEMENTS; sample++) {
    // Steps of the golden ratio spread evenly, and fall into no row or column.
    const at = Math.floor(((sample * 0.6180339887498949) % 1) * m * n);
    const exact = expected(Math.floor(at / n), at % n);
    squaredError += ((values[at] ?? NaN) - exact) ** 2;
    squaredNorm += exact ** 2;
  }
  return Math.sqrt(squaredError / squaredNorm);
}

export function measure(
  runtime: Runtime,
  shape: Shape,
  options: BenchOptions,
  alive: () => void,
): Promise<Measurement> {
  // A timed result is disposed at once, so that its memory serves the next. It must be computed even so.
  runtime.policy.restrict("dead-code", { source: "the benchmark" });
  return runtime.scope(async () => {
    const work =
      shape.operation === "matmul"
        ? productWork(runtime, shape, options)
        : softmaxWork(runtime, shape, options);
    async function time(together: number): Promise<number> {
      alive();
      const startMs = performance.now();
      for (let count = 0; count < together; count++) work.run().dispose();
      await runtime.finish();
      return (performance.now() - startMs) / together;
    }
    const error = await errorOf(work, shape);
    const together = Math.min(Math.ceil(TIMING_MS / (await time(1))), MOST_TOGETHER);
    const timings: number[] = [];
    while (timings.length < options.repeat) timings.push(await time(together));
    timings.sort((a, b) => a - b);
    const quantile = (share: number): number => timings[Math.round(share * (timings.length - 1))] ?? NaN;
    const medianMs = quantile(0.5);
    const spread = (quantile(0.75) - quantile(0.25)) / medianMs;
    const { amount, unit, variant } = work;
    const rate = amount / (medianMs / 1000);
    return { shape: shape.text, dtype: options.dtype, medianMs, spread, rate, unit, error, variant };
  });
}

export const threeDigits = (value: number): number => Number(value.toPrecision(3));
