// Chooses a product's kernel and blocks. No choice made here can change a bit of the result.

import { elementBytes } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH, type MatmulProblem } from "@samebit/plugin-api";
import type { CompilerTarget } from "../compiler/index.js";
import { SMALL_STEP_NANOSECONDS } from "../runtime/calling-thread.js";
import type { Step } from "../runtime/step.js";
import { wordsOf, type Adjacency, type Fields } from "./blocks.js";
import { dotsScratchBytes } from "./dots.js";
import { sumBytesOf, type OperandType } from "./elements.js";
import { axpyScratchBytes } from "./axpy.js";
import { tiledScratchBytes, type Arrangement } from "./tiled.js";
import { columnsOf, roundUp, SMALL_TILE, tileFor, type Tile } from "./tiles.js";

export type Product = Omit<Fields<number>, "blockRows" | "blockColumns"> & { readonly batches: number };

/** Everything that shapes a module. Sizes and strides are parameters, so few modules serve all products. */
export type Variant = { readonly type: OperandType } & (
  | { readonly kernel: "tiled"; readonly tile: Tile; readonly a: Arrangement; readonly b: Arrangement }
  | { readonly kernel: "dots"; readonly rows: number; readonly b: Adjacency }
  | { readonly kernel: "axpy" | "unpacked"; readonly rows: number }
);

/** Up to this many rows of A, packing B would cost about as much as the product. */
const MAX_SKINNY_ROWS = 4;

/** A larger B leaves the caches while tiles walk down its columns. */
const MAX_UNPACKED_BYTES = 2 ** 16;
/** More, over all batches, comes from main memory, which is faster to read row by row. */
const MAX_UNPACKED_TOTAL_BYTES = 2 ** 20;

/** The bytes of one row of a block's sums. They bound what each kernel keeps in cache. */
const BLOCK_ROW_BYTES = { tiled: 1024, dots: 4096, axpy: 16384, unpacked: MAX_UNPACKED_BYTES };
const MAX_BLOCK_ROWS = 512;

/** Blocks are not cut smaller than this for the threads' sake: packing, or short reads, would take over. */
const MIN_BLOCK_COLUMNS = { tiled: 32, dots: 32, axpy: 256, unpacked: 32 };
const MIN_BLOCK_ROWS = 32;
const BLOCKS_PER_THREAD = 8;

/** Past this, the sums that a split stores cost more than the threads gain. */
const MAX_SPLIT_ELEMENTS = 2 ** 14;

/** Addresses count from the start of each buffer. */
export function productOf(type: OperandType, { batches, m, n, k, a, b }: MatmulProblem): Product {
  const [bytes, sumBytes] = [elementBytes[type], sumBytesOf(type)];
  // Batches that share B, and whose rows follow on, are one taller product.
  if (batches > 1 && b.batchStride === 0 && (m === 1 || a.batchStride === m * a.rowStride)) {
    const stacked = { ...a, rowStride: a.batchStride / m };
    return productOf(type, { type, batches: 1, m: batches * m, n, k, a: stacked, b });
  }
  const left = [a.offset, a.batchStride, a.rowStride, a.columnStride].map((count) => count * bytes);
  const right = [b.offset, b.batchStride, b.columnStride, b.rowStride].map((count) => count * bytes);
  const [aAt = 0, aBatch = 0, aLine = 0, aDepth = 0] = left;
  const [bAt = 0, bBatch = 0, bLine = 0, bDepth = 0] = right;
  const c = { c: 0, cBatch: m * n * sumBytes, cRow: n * sumBytes, cColumn: sumBytes };
  return { batches, m, n, k, a: aAt, aBatch, aLine, aDepth, b: bAt, bBatch, bLine, bDepth, ...c };
}

/** A product with few columns is computed as its transpose, which has few rows. */
export function isBetterTransposed({ m, n }: Product): boolean {
  return n <= MAX_SKINNY_ROWS && n < m;
}

export function transposed(product: Product): Product {
  const { a, aBatch, aLine, aDepth, b, bBatch, bLine, bDepth, m, n, cRow, cColumn } = product;
  return {
    ...{ ...product, m: n, n: m, cRow: cColumn, cColumn: cRow },
    ...{ a: b, aBatch: bBatch, aLine: bLine, aDepth: bDepth },
    ...{ b: a, bBatch: aBatch, bLine: aLine, bDepth: aDepth },
  };
}

export function variantOf(
  type: OperandType,
  { batches, m, n, k, aLine, aDepth, bLine, bDepth, cColumn }: Product,
  target: CompilerTarget,
): Variant {
  const adjacency = (lines: number, line: number, depth: number): Adjacency => {
    if (line === elementBytes[type] && lines > 1) return "lines";
    return depth === elementBytes[type] ? "depth" : "none";
  };
  const b = adjacency(n, bLine, bDepth);
  if (m > MAX_SKINNY_ROWS)
    return { type, kernel: "tiled", tile: tileFor(type, m, n, target), a: adjacency(m, aLine, aDepth), b };
  if (b !== "lines") return { type, kernel: "dots", rows: m, b };
  const sumBytes = sumBytesOf(type);
  const bBytes = k * Math.max(n * sumBytes, bDepth);
  const isSmall =
    k <= MATMUL_CHUNK_LENGTH && bBytes <= Math.min(MAX_UNPACKED_BYTES, MAX_UNPACKED_TOTAL_BYTES / batches);
  const isPlain = elementBytes[type] === sumBytes && cColumn === sumBytes;
  return { type, kernel: isSmall && isPlain ? "unpacked" : "axpy", rows: m };
}

/** Arithmetic, reading the operands, writing C, and starting each batch. */
function nanosecondsOf({ type }: Variant, { batches, m, n, k }: Product, slowdown: number): number {
  const perByte = (m * Math.max(n, 8) * k * slowdown) / 80 + ((m + n) * k + m * n) / 25;
  return batches * (50 + perByte * sumBytesOf(type));
}

export interface Machine {
  readonly threads: number;
  /** How many times slower its multiply-add is than a fused one. */
  readonly slowdown: number;
}

/** Starts from the largest blocks that fit the caches, and cuts them until each thread has several. */
function blocksOf(
  variant: Variant,
  { batches, m, n }: Product,
  wanted: number,
): [rows: number, columns: number] {
  const { kernel } = variant;
  const sumBytes = sumBytesOf(variant.type);
  const widest = BLOCK_ROW_BYTES[kernel] / sumBytes / (kernel === "axpy" ? m : 1);
  let [down, across] = [Math.ceil(m / MAX_BLOCK_ROWS), Math.ceil(n / widest)];
  while (batches * down * across < wanted) {
    const canCutRows = m / down >= 2 * MIN_BLOCK_ROWS;
    const canCutColumns = n / across >= 2 * MIN_BLOCK_COLUMNS[kernel];
    if (canCutRows && (m / down >= n / across || !canCutColumns)) down *= 2;
    else if (canCutColumns) across *= 2;
    else break;
  }
  const tile = kernel === "tiled" ? variant.tile : SMALL_TILE;
  const unit = columnsOf(tile, sumBytes);
  const units = Math.ceil(n / across / unit);
  // Streams that lie a power of two apart would compete for the same sets of the caches.
  return [roundUp(m / down, tile.rows), unit * (kernel === "dots" && units >= 16 ? units | 1 : units)];
}

function scratchBytesOf(variant: Variant, blockColumns: number, k: number): number {
  const sumBytes = sumBytesOf(variant.type);
  if (variant.kernel === "unpacked") return 0;
  if (variant.kernel === "tiled") return tiledScratchBytes(variant.tile, blockColumns, k, sumBytes);
  return (variant.kernel === "dots" ? dotsScratchBytes : axpyScratchBytes)(
    variant.rows,
    blockColumns,
    sumBytes,
  );
}

export function stepOf(variant: Variant, product: Product, machine: Machine): Omit<Step, "program"> {
  const { batches, m, n, k } = product;
  const nanoseconds = nanosecondsOf(variant, product, machine.slowdown);
  // The blocks of `axpy` are its runs of memory, so it is cut no more than it must be.
  const share = variant.kernel === "axpy" ? 1 : BLOCKS_PER_THREAD;
  const wanted = Math.min(machine.threads * share, (2 * nanoseconds) / SMALL_STEP_NANOSECONDS);
  const [blockRows, blockColumns] = blocksOf(
    variant,
    product,
    nanoseconds > SMALL_STEP_NANOSECONDS ? wanted : 1,
  );
  return {
    parameters: wordsOf(Object.assign({ blockRows, blockColumns }, product)),
    scratchBytes: scratchBytesOf(variant, blockColumns, k),
    items: batches * Math.ceil(m / blockRows) * Math.ceil(n / blockColumns),
    nanoseconds,
  };
}

export function isBetterSplit(variant: Variant, product: Product, machine: Machine): boolean {
  const { batches, m, n, k } = product;
  if (batches > 1 || m * n > MAX_SPLIT_ELEMENTS || k < 4 * MATMUL_CHUNK_LENGTH) return false;
  const { items, nanoseconds } = stepOf(variant, product, machine);
  // Splitting the others keeps their blocks large; the columns of `dots` lose nothing by being shared out.
  return nanoseconds > SMALL_STEP_NANOSECONDS && (variant.kernel !== "dots" || items < machine.threads);
}
