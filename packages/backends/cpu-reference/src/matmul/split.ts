// A small C with a long `k` has too few blocks for the threads. Its chunks are then multiplied as if they
// were batches, into a workspace, and a second step adds their sums in order.

import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import type { Program, Step } from "../runtime/step.js";
import { op, type WasmFunction } from "../wasm/index.js";
import { defineAddChunk, defineRun } from "./blocks.js";
import type { Elements } from "./elements.js";
import { least, minus, plus, scaled } from "./loops.js";
import type { Product } from "./plan.js";

const WORKSPACE_BYTES = 16 * 2 ** 20;
const ELEMENTS_PER_ITEM = 1024;
const ELEMENT_NANOSECONDS = 0.3;

/** Its parameters are the workspace, C, C's elements, the chunks, and whether C has totals already. */
export function defineJoin(elements: Elements): WasmFunction {
  const { sumBytes } = elements;
  const addChunk = defineAddChunk(elements);
  return defineRun((item, word, _, { repeat }) => {
    const [workspace, c, size, chunks, started] = [word(0), word(1), word(2), word(3), word(4)];
    const first = scaled(item, ELEMENTS_PER_ITEM);
    return repeat({ to: chunks }, (chunk) =>
      addChunk({
        sums: plus(workspace, scaled(plus(scaled(chunk, size), first), sumBytes)),
        totals: plus(c, scaled(first, sumBytes)),
        stride: sumBytes,
        count: least(minus(size, first), ELEMENTS_PER_ITEM),
        started: op("i32.or", started, chunk),
      }),
    );
  });
}

/** The product has one batch. Its chunks go in passes, so that the workspace stays bounded. */
export function splitSteps(
  product: Product,
  join: Program,
  multiply: (part: Product) => Step,
  workspace: (sizeBytes: number) => number,
): Step[] {
  const { k, cBatch, aDepth, bDepth } = product;
  const size = product.m * product.n;
  const chunksPerPass = Math.min(Math.ceil(k / MATMUL_CHUNK_LENGTH), Math.floor(WORKSPACE_BYTES / cBatch));
  const sums = workspace(chunksPerPass * cBatch);
  const chunksFrom = (start: number, batches: number, length: number, c: number): Step =>
    multiply({
      ...{ ...product, batches, k: length, c },
      ...{ a: product.a + start * aDepth, aBatch: MATMUL_CHUNK_LENGTH * aDepth },
      ...{ b: product.b + start * bDepth, bBatch: MATMUL_CHUNK_LENGTH * bDepth },
    });

  const steps: Step[] = [];
  for (let start = 0; start < k; start += chunksPerPass * MATMUL_CHUNK_LENGTH) {
    const length = Math.min(k - start, chunksPerPass * MATMUL_CHUNK_LENGTH);
    const [whole, rest] = [Math.floor(length / MATMUL_CHUNK_LENGTH), length % MATMUL_CHUNK_LENGTH];
    if (whole > 0) steps.push(chunksFrom(start, whole, MATMUL_CHUNK_LENGTH, sums));
    if (rest > 0) steps.push(chunksFrom(start + length - rest, 1, rest, sums + whole * cBatch));
    const chunks = whole + Math.sign(rest);
    steps.push({
      program: join,
      parameters: [sums, product.c, size, chunks, start],
      scratchBytes: 0,
      items: Math.ceil(size / ELEMENTS_PER_ITEM),
      nanoseconds: chunks * Math.max(size, 16) * ELEMENT_NANOSECONDS,
    });
  }
  return steps;
}
