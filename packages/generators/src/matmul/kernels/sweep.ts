// The step for a few rows on a processor core, where B's rows run along N. Memory is the limit, so the sums stay
// in the first cache while long runs of a few rows of B sweep past them, as the prefetcher likes.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType, Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { SerialVariant } from "../variant.js";
import type { Frame, GemmSpec } from "./frame.js";
import type { Line } from "./operand.js";
import { eachVector, type U32 } from "./parameters.js";

/** The sums that a workgroup holds, over all the block's rows. */
export const SWEEP_SUMS = 4096;

export function sweepStep(frame: Frame, { variant }: GemmSpec<SerialVariant>): void {
  const { k, m, a, b, finish } = frame;
  const [rows] = variant.block;
  const held = k.shared<ElementType>("held", frame.type, SWEEP_SUMS);
  const place = (i: U32 | number, column: U32): U32 =>
    column.sub(frame.column).add(k.constant("u32", i).mul(Math.floor(SWEEP_SUMS / rows)));
  const columnEnd = frame.column.add(frame.tileColumns).min(frame.n);
  const rowEnd = frame.row.add(frame.tileRows).min(m);
  const eachColumn = (body: (column: U32, lanes: Lanes) => void): void =>
    eachVector(k, b.alongK ? 1 : b.lanes, frame.column, columnEnd, body);

  function advance(row: U32, start: U32, end: U32, depth: number): void {
    k.for({ start, end, step: depth }, (inner) => {
      const steps = (line: Line): Expr[] => range(depth).map((at) => line.load(inner.add(at)));
      const factors = range(rows).map((i) => steps(a.line(row.add(i).min(m.sub(1)))));
      eachColumn((column, lanes) => {
        const vectors = steps(b.line(column, { lanes }));
        for (const [i, ofRow] of factors.entries()) {
          const before: Expr = held.load(place(i, column), { lanes });
          held.store(
            place(i, column),
            ofRow.reduce((sum, factor, at) => factor.fma(pick(vectors, at), sum), before),
          );
        }
      });
    });
  }

  k.for({ start: frame.row, end: rowEnd, step: rows }, (row) => {
    const eachSum = (count: U32, body: (i: U32, column: U32, lanes: Lanes) => void): void =>
      k.for(count, (i) => eachColumn((column, lanes) => body(i, column, lanes)));
    const inside = m.sub(row).min(rows);
    frame.eachChunk((chunk) => {
      eachSum(k.u32(rows), (i, column, lanes) =>
        held.store(place(i, column), k.constant(frame.type, 0).splat(lanes)),
      );
      const whole = chunk.end.sub(chunk.end.rem(variant.depth));
      advance(row, chunk.start, whole, variant.depth);
      advance(row, whole, chunk.end, 1);
      eachSum(inside, (i, column, lanes) => {
        chunk.flush([{ row: row.add(i), column, sums: held.load(place(i, column), { lanes }) }]);
      });
    });
    if (finish) eachSum(inside, (i, column, lanes) => finish(row.add(i), column, lanes));
  });
}
