// The step for a few rows on a processor core, where B's rows run along N. Memory is the limit, so the sums stay
// in the first cache while long runs of a few rows of B sweep past them, as the prefetcher likes.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType, Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import { SWEEP_SUMS } from "../serial-memory.js";
import type { SerialVariant } from "../variant.js";
import { chunkArithmetic } from "./chunk-arithmetic.js";
import type { Frame, GemmSpec } from "./frame.js";
import type { Line } from "./operand.js";
import { eachVector, type U32 } from "./parameters.js";
import { settle } from "./settle.js";

export function sweepStep(frame: Frame, { variant }: GemmSpec<SerialVariant>): void {
  const { k, m, a, b } = frame;
  const arithmetic = chunkArithmetic(frame.type, variant);
  const [rows] = variant.block;
  const held = k.shared<ElementType>("held", arithmetic.type, SWEEP_SUMS);
  const place = (i: U32 | number, column: U32): U32 =>
    column.sub(frame.column).add(k.constant("u32", i).mul(Math.floor(SWEEP_SUMS / rows)));
  const columnEnd = frame.column.add(frame.tileColumns).min(frame.n);
  const rowEnd = frame.row.add(frame.tileRows).min(m);
  const widest = b.alongK ? 1 : b.lanes;
  const eachColumn = (body: (column: U32, lanes: Lanes) => void): void =>
    eachVector(k, widest, frame.column, columnEnd, body);

  function advance(row: U32, start: U32, end: U32, depth: number): void {
    k.for({ start, end, step: depth }, (inner) => {
      const steps = (line: Line): Expr[] =>
        range(depth).map((at) => arithmetic.factor(line.load(inner.add(at))));
      const factors = range(rows).map((i) => steps(a.line(row.add(i).min(m.sub(1)))));
      eachColumn((column, lanes) => {
        const vectors = steps(b.line(column, { lanes }));
        for (const [i, ofRow] of factors.entries()) {
          const before: Expr = held.load(place(i, column), { lanes });
          held.store(
            place(i, column),
            ofRow.reduce((sum, factor, at) => arithmetic.multiplyAdd(factor, pick(vectors, at), sum), before),
          );
        }
      });
    });
  }

  k.for({ start: frame.row, end: rowEnd, step: rows }, (row) => {
    const inside = { row, rows: m.sub(row).min(rows), column: frame.column, columnEnd, lanes: widest };
    frame.eachChunk((chunk) => {
      k.for(rows, (i) => {
        eachColumn((column, lanes) =>
          held.store(place(i, column), k.constant(arithmetic.type, 0).splat(lanes)),
        );
      });
      const whole = chunk.end.sub(chunk.end.rem(variant.depth));
      advance(row, chunk.start, whole, variant.depth);
      advance(row, whole, chunk.end, 1);
      settle(frame, chunk, inside, (i, column, options) =>
        arithmetic.total(held.load(place(i, column), options)),
      );
    });
  });
}
