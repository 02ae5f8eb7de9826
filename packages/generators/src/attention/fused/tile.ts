// The tile of the fused kernel: the rows that one core takes at a time, each in a lane of its own.
//
// With rows in the lanes, every sum runs down its lane in its defined order, and none crosses a vector. Keys and values
// are only ever broadcast, so they need no transposing.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, type FloatType, type Lanes } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { LANES } from "../../axis/order.js";
import { pick, range } from "../../lists.js";
import type { U32 } from "../../matmul/kernels/parameters.js";
import { STAGED_LINE } from "../../matmul/serial-memory.js";
import { mayLoseSubnormals } from "../../matmul/subnormals.js";
import type { Target } from "../../plan.js";
import { serialLanesOf } from "../variants.js";

export interface Tile {
  readonly type: FloatType;
  readonly lanes: Lanes;
  readonly vectors: number;
  readonly rows: number;
  /** The keys, or the columns of the values, whose sums are in registers together. */
  readonly height: number;
  /** Up to so many keys, the scores lie in workgroup memory. */
  readonly localKeys: number;
}

/** The keys that are staged together. They are one step of a sum's order. */
export const KEY_BLOCK = LANES;

/** A product over a width is then one chunk, and a staged line holds a key or a value. */
export const MAX_WIDTH = MATMUL_CHUNK_LENGTH;

/** The lines of the tile's other arrays: the queries, two sets of sums, the mask, and two levels of softmax's sum. */
const OTHER_LINES = 3 * MAX_WIDTH + KEY_BLOCK + 2 * LANES;

export function tileOf(type: FloatType, target: Target): Tile | undefined {
  const lanes = serialLanesOf(type, target);
  if (!lanes || mayLoseSubnormals(type, target)) return undefined;
  const { serialLanes = 0, sumRegisters = serialLanes === 16 ? 24 : 8, limits } = target.capabilities;
  const vectors = 2;
  const rows = vectors * lanes;
  const spareLines =
    (limits.maxWorkgroupBytes / elementBytes[type] - KEY_BLOCK * STAGED_LINE) / rows - OTHER_LINES;
  if (spareLines < 2 * KEY_BLOCK) return undefined;
  const localKeys = 2 ** Math.floor(Math.log2(spareLines - KEY_BLOCK));
  return {
    type,
    lanes,
    vectors,
    rows,
    height: sumRegisters >= 16 ? 8 : 4,
    localKeys,
  };
}

/** An array of lines, each with one element for every row of the tile. */
export interface Lines {
  load(line: U32): Expr[];
  store(line: U32, vectors: readonly Expr[]): void;
  /** Part of a line, from a row on. */
  loadPart(line: U32, row: U32, lanes: Lanes): Expr;
  storePart(line: U32, row: U32, values: Expr): void;
}

export function linesIn(
  k: KernelBuilder,
  { lanes, vectors, rows }: Tile,
  array: ArrayRef,
  base = k.u32(0),
): Lines {
  const place = (line: U32, row: U32 | number): U32 => base.add(line.mul(rows)).add(row);
  const loadPart = (line: U32, row: U32 | number, width: Lanes): Expr =>
    array.load(place(line, row), { lanes: width });
  const storePart = (line: U32, row: U32 | number, values: Expr): void =>
    array.store(place(line, row), values);
  return {
    load: (line) => range(vectors).map((at) => loadPart(line, at * lanes, lanes)),
    store: (line, values) => values.forEach((vector, at) => storePart(line, at * lanes, vector)),
    loadPart,
    storePart,
  };
}

export const localLines = (k: KernelBuilder, tile: Tile, name: string, count: number): Lines =>
  linesIn(k, tile, k.shared(name, tile.type, count * tile.rows));

export const zeroLine = (k: KernelBuilder, { type, lanes, vectors }: Tile): Expr[] =>
  range(vectors).map(() => k.constant(type, 0).splat(lanes));

/** Combines two lines vector by vector. */
export const zip = (a: readonly Expr[], b: readonly Expr[], combine: (a: Expr, b: Expr) => Expr): Expr[] =>
  a.map((vector, at) => combine(vector, pick(b, at)));

export interface LineVariable {
  get(): Expr[];
  set(line: readonly Expr[]): void;
}

export function lineVariable(k: KernelBuilder, first: readonly Expr[]): LineVariable {
  const variables = first.map((vector) => k.variable(vector));
  return {
    get: () => variables.map((variable) => variable.get()),
    set: (line) => variables.forEach((variable, at) => variable.set(pick(line, at))),
  };
}
