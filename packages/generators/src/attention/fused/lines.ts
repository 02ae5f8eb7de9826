// Lines, which hold one element for each of a tile's rows, in the lanes of a few vectors.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { U32 } from "../../matmul/kernels/parameters.js";
import type { Tile } from "./tile.js";

export interface Lines {
  load(line: U32): Expr[];
  store(line: U32, vectors: readonly Expr[]): void;
  /** Part of a line, from a row on. */
  loadPart(line: U32, row: U32, lanes: Lanes): Expr;
  storePart(line: U32, row: U32, values: Expr): void;
}

export function linesIn(k: KernelBuilder, { lanes, rows }: Tile, array: ArrayRef, base = k.u32(0)): Lines {
  const place = (line: U32, row: U32 | number): U32 => base.add(line.mul(rows)).add(row);
  const loadPart = (line: U32, row: U32 | number, width: Lanes): Expr =>
    array.load(place(line, row), { lanes: width });
  const storePart = (line: U32, row: U32 | number, values: Expr): void =>
    array.store(place(line, row), values);
  return {
    load: (line) => range(rows / lanes).map((at) => loadPart(line, at * lanes, lanes)),
    store: (line, values) => values.forEach((vector, at) => storePart(line, at * lanes, vector)),
    loadPart,
    storePart,
  };
}

export const localLines = (k: KernelBuilder, tile: Tile, name: string, count: number): Lines =>
  linesIn(k, tile, k.shared(name, tile.type, count * tile.rows));

export const zeroLine = (k: KernelBuilder, { type, lanes, rows }: Tile): Expr[] =>
  range(rows / lanes).map(() => k.constant(type, 0).splat(lanes));

/** Combines two lines vector by vector. */
export const zip = (a: readonly Expr[], b: readonly Expr[], combine: (a: Expr, b: Expr) => Expr): Expr[] =>
  a.map((vector, at) => combine(vector, pick(b, at)));

export const addLines = (a: readonly Expr[], b: readonly Expr[]): Expr[] =>
  zip(a, b, (left, right) => left.add(right));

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
