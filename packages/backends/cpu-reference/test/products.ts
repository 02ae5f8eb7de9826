// Matrix products as work for a device, and the oracle that they must equal.

import { operations } from "@samebit/kernel/ir";
import { launchOf, upload } from "./devices.js";
import { productKernel } from "./own-product.js";

const fma = operations.fma.meaning({ operand: "f32", result: "f32" });

export function problemOf(m, n, k) {
  const dense = (columns) => ({ offset: 0, batchStride: 0, rowStride: columns, columnStride: 1 });
  return { type: "f32", batches: 1, m, n, k, a: dense(k), b: dense(n) };
}

export const operandsOf = ({ m, n, k }) =>
  [m * k, k * n].map((length) => Float32Array.from({ length }, (_, at) => Math.sin(length + at)));

export function oracle({ m, n, k }, [a, b]) {
  return Float32Array.from({ length: m * n }, (_, at) => {
    let total = 0;
    for (let start = 0; start < k; start += 512) {
      let sum = 0;
      for (let i = start; i < Math.min(k, start + 512); i++)
        sum = fma(a[Math.floor(at / n) * k + i], b[i * n + (at % n)], sum);
      total = Math.fround(total + sum);
    }
    return total;
  });
}

/** Its third buffer is the result. */
export async function productLaunch(device, problem) {
  const arrays = [...operandsOf(problem), new Float32Array(problem.m * problem.n)];
  const buffers = arrays.map((array) => upload(device, array));
  const pipeline = await device.compile(productKernel(problem), { math: "strict" });
  return launchOf(pipeline, buffers, [], [problem.n, problem.m, 1]);
}

/** Counts −0 and +0 as different, and all NaNs as one. */
export function differences(actual, expected) {
  let count = Math.abs(actual.length - expected.length);
  for (let at = 0; at < expected.length; at++) if (!Object.is(actual[at], expected[at])) count++;
  return count;
}
