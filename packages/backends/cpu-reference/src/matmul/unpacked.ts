// A few rows of A times a B that is small enough to stay in cache, and whose columns are adjacent. Packing
// would cost as much as the product, so register tiles read both operands in place.

import { load, store, type Code, type WasmFunction } from "../wasm/index.js";
import { defineBlocks } from "./blocks.js";
import { VECTOR_BYTES, ZERO, type Elements } from "./elements.js";
import { defineRoutine, plus, roundedDown, scaled, times, type Routine } from "./loops.js";

const NAMES = ["a", "aLine", "aDepth", "b", "bDepth", "c", "cRow", "k"] as const;

/** Sums `columns` columns of C: whole vectors of them, or one alone. */
function defineTile(elements: Elements, rows: number, columns: number): Routine<(typeof NAMES)[number]> {
  return defineRoutine(
    `tile${columns}`,
    NAMES,
    ({ a, aLine, aDepth, b, bDepth, c, cRow, k }, { local, repeat }) => {
      const values = times(Math.ceil(columns / elements.lanes), () => local("v128"));
      const sums = times(rows, () => values.map((value) => ({ value, sum: local("v128") })));
      const [left, right, factor] = [local("i32"), local("i32"), local("v128")];
      const read = (offset: number): Code =>
        columns > 1 ? load("v128.load", right.get, offset) : elements.broadcast(right.get);
      const write = (at: Code, total: Code, offset: number): Code =>
        columns > 1 ? store("v128.store", at, total, offset) : elements.storeOne(at, total);
      return [
        left.set(a),
        right.set(b),
        repeat({ to: k }, () => [
          values.map((value, vector) => value.set(read(vector * VECTOR_BYTES))),
          sums.map((row, index) => [
            factor.set(elements.broadcast(plus(left.get, scaled(aLine, index)))),
            row.map(({ value, sum }) => sum.set(elements.multiplyAdd(factor.get, value.get, sum.get))),
          ]),
          left.set(plus(left.get, aDepth)),
          right.set(plus(right.get, bDepth)),
        ]),
        sums.map((row, index) =>
          row.map(({ sum }, vector) =>
            write(plus(c, scaled(cRow, index)), elements.add(ZERO, sum.get), vector * VECTOR_BYTES),
          ),
        ),
      ];
    },
  );
}

/** The operands need no widening, C's columns are adjacent, and `k` is at most one chunk. */
export function defineUnpacked(elements: Elements, rows: number): WasmFunction {
  const { lanes, sumBytes } = elements;
  // Up to eight sums, which leaves registers for the operands.
  const widths = [(rows > 2 ? 2 : 4) * lanes, lanes, 1];
  const tiles = widths.map((width) => ({ width, tile: defineTile(elements, rows, width) }));
  return defineBlocks((block, _, { repeat }) =>
    tiles.map(({ width, tile }, at) => {
      const wider = widths[at - 1];
      const span = {
        from: wider ? roundedDown(block.n, wider) : 0,
        to: roundedDown(block.n, width),
        by: width,
      };
      return repeat(span, (column) =>
        tile({
          ...block,
          b: plus(block.b, scaled(column, sumBytes)),
          c: plus(block.c, scaled(column, sumBytes)),
        }),
      );
    }),
  );
}
