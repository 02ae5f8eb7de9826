// A few rows of A times a B whose columns are adjacent. B is read once, in place and row by row, and each
// row is scaled into sums that stay in the first-level cache. Each lane is one column, in its own order.

import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { load, op, store, type Code, type WasmFunction } from "../wasm/index.js";
import { defineAddChunk, defineBlocks } from "./blocks.js";
import type { Elements } from "./elements.js";
import { defineRoutine, least, minus, plus, roundedDown, scaled, times, type Routine } from "./loops.js";
import { definePack } from "./packing.js";

export function axpyScratchBytes(rows: number, blockColumns: number, sumBytes: number): number {
  return rows * (MATMUL_CHUNK_LENGTH + blockColumns) * sumBytes;
}

/** Adds `depths` rows of B, in order, to the sums of each of A's `rows`. */
function definePass(
  elements: Elements,
  rows: number,
  depths: number,
): Routine<"factors" | "b" | "bDepth" | "sums" | "n"> {
  const { lanes, sumBytes, operandBytes } = elements;
  const names = ["factors", "b", "bDepth", "sums", "n"] as const;
  return defineRoutine(
    `pass${depths}`,
    names,
    ({ factors, b, bDepth, sums, n }, { local, repeat, given }) => {
      const terms = times(depths, () => ({ value: local("v128"), byRow: times(rows, () => local("v128")) }));
      const update = (column: Code, whole: boolean): Code =>
        given({ from: plus(b, scaled(column, operandBytes)) }, ({ from }) => [
          terms.map(({ value }, step) =>
            value.set(
              elements[whole ? "loadOperands" : "loadOperand"](local, plus(from, scaled(bDepth, step))),
            ),
          ),
          times(rows, (row) =>
            given({ at: plus(sums, scaled(plus(scaled(n, row), column), sumBytes)) }, ({ at }) => {
              const sum = terms.reduce(
                (earlier, { value, byRow }) =>
                  elements.multiplyAdd(byRow[row]?.get ?? [], value.get, earlier),
                whole ? load("v128.load", at) : elements.broadcast(at),
              );
              return whole ? store("v128.store", at, sum) : elements.storeOne(at, sum);
            }),
          ),
        ]);
      return [
        terms.map(({ byRow }, step) =>
          byRow.map((factor, row) => factor.set(elements.broadcast(factors, (step * rows + row) * sumBytes))),
        ),
        repeat({ to: roundedDown(n, lanes), by: lanes }, (column) => update(column, true)),
        repeat({ from: roundedDown(n, lanes), to: n }, (column) => update(column, false)),
      ];
    },
  );
}

export function defineAxpy(elements: Elements, rows: number): WasmFunction {
  const { sumBytes } = elements;
  const together = rows === 1 ? 8 : 4;
  const pack = definePack("packA", elements, rows, "none");
  const [passMany, passOne] = [definePass(elements, rows, together), definePass(elements, rows, 1)];
  const addChunk = defineAddChunk(elements);
  return defineBlocks(({ a, aLine, aDepth, b, bDepth, c, cRow, cColumn, n, k }, panel, { repeat, given }) =>
    repeat({ to: k, by: MATMUL_CHUNK_LENGTH }, (start) =>
      given({ depth: least(minus(k, start), MATMUL_CHUNK_LENGTH) }, ({ depth }) => {
        const sums = plus(panel, rows * MATMUL_CHUNK_LENGTH * sumBytes);
        const source = plus(a, scaled(start, aDepth));
        const from = (at: Code): Parameters<typeof passOne>[0] => {
          const factors = plus(panel, scaled(at, rows * sumBytes));
          return { factors, b: plus(b, scaled(plus(start, at), bDepth)), bDepth, sums, n };
        };
        return [
          pack({ panels: panel, source, lines: rows, depth, lineStride: aLine, depthStride: aDepth }),
          op("memory.fill", sums, plus(0), scaled(n, rows * sumBytes)),
          repeat({ to: roundedDown(depth, together), by: together }, (at) => passMany(from(at))),
          repeat({ from: roundedDown(depth, together), to: depth }, (at) => passOne(from(at))),
          times(rows, (row) => {
            const totals = plus(c, scaled(cRow, row));
            return addChunk({
              sums: plus(sums, scaled(n, row * sumBytes)),
              totals,
              stride: cColumn,
              count: n,
              started: start,
            });
          }),
        ];
      }),
    ),
  );
}
