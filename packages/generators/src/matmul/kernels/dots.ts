// The step for a few rows on a processor core, where B's columns run along K, as when a query meets a corpus. One
// column's sum cannot be spread over lanes without changing its order, so each lane takes a column of its own, and B
// is transposed in registers as it is read.
//
// The tile's columns are dealt into streams of consecutive columns, one for each lane. Each lane then reads one long
// run of memory, which the processor prefetches. Neighbouring columns would be short runs.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import { runSpan, type RunVector } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import { STAGED_LINE } from "../serial-memory.js";
import type { SerialVariant } from "../variant.js";
import { chunkArithmetic } from "./chunk-arithmetic.js";
import type { Chunk, Frame, GemmSpec } from "./frame.js";
import { ceilDiv, type U32 } from "./parameters.js";
import { copyRows } from "./rearrange.js";
import { transpose } from "../../transpose.js";

export function dotsStep(frame: Frame, { variant, staging }: GemmSpec<SerialVariant>): void {
  const { k, m, a, b, finish } = frame;
  const { lanes } = variant;
  const [rows, streams] = variant.block;
  const arithmetic = chunkArithmetic(frame.type, variant);
  // So many chunks of the block's rows of A are staged at once.
  const group = Math.max(1, Math.floor((staging?.rowsOfA ?? 0) / rows));
  const staged = k.shared<ElementType>("rows", arithmetic.type, group * rows * STAGED_LINE);
  const held = k.shared<ElementType>("held", frame.type, rows * streams);
  const rowEnd = frame.row.add(frame.tileRows).min(m);
  const columns = frame.n.sub(frame.column).min(frame.tileColumns);
  const length = ceilDiv(columns, streams);
  const placeOf = (chunk: Chunk, slot: U32, i: U32, inner: U32): U32 =>
    slot.mul(rows).add(i).mul(STAGED_LINE).add(inner.sub(chunk.start));

  /** Sums one chunk of the column at `place` in each stream. Past the tile's end, a stream repeats the last column. */
  function sumChunk(chunk: Chunk, slot: U32, place: U32): void {
    const zero: Expr = k.constant(arithmetic.type, 0).splat(lanes);
    const groups = range(streams / lanes).map((vector) => ({
      columns: range(lanes).map((lane) =>
        frame.column.add(place.add(length.mul(vector * lanes + lane)).min(columns.sub(1))),
      ),
      sums: range(rows).map(() => k.variable(zero)),
    }));
    const advance = ({ sums }: (typeof groups)[number], inner: U32, values: Expr): void => {
      const vector = arithmetic.factor(values);
      for (const [i, sum] of sums.entries()) {
        const factor = staged.load(placeOf(chunk, slot, k.u32(i), inner));
        sum.set(arithmetic.multiplyAdd(factor, vector, sum.get()));
      }
    };
    const hasVectors = b.alongK && b.lanes > 1;
    const whole = hasVectors ? chunk.end.sub(chunk.end.rem(lanes)) : chunk.start;
    if (hasVectors) {
      const lines = groups.map((one) => one.columns.map((column) => b.line(column, { lanes })));
      k.for({ start: chunk.start, end: whole, step: lanes }, (inner) => {
        for (const [at, one] of groups.entries()) {
          const loaded = pick(lines, at).map((line) => line.load(inner));
          for (const [step, values] of transpose(k, loaded).entries()) advance(one, inner.add(step), values);
        }
      });
    }
    k.for({ start: whole, end: chunk.end }, (inner) => {
      for (const one of groups)
        advance(one, inner, k.vector(one.columns.map((column) => b.line(column).load(inner))));
    });
    for (const [at, { sums }] of groups.entries())
      for (const [i, sum] of sums.entries())
        held.store(i * streams + at * lanes, arithmetic.total(sum.get()));
  }

  k.for({ start: frame.row, end: rowEnd, step: rows }, (row) => {
    frame.eachChunkGroup(group, (eachChunk) => {
      eachChunk((chunk, slot) => {
        copyRows(k, a, row, k.u32(rows), chunk, (i, inner, values) =>
          staged.store(placeOf(chunk, slot, i, inner), arithmetic.factor(values)),
        );
      });
      k.for(length, (place) => {
        eachChunk((chunk, slot) => {
          sumChunk(chunk, slot, place);
          k.for(m.sub(row).min(rows), (i) => {
            k.for(ceilDiv(columns.sub(place), length), (stream) => {
              const column = frame.column.add(place).add(stream.mul(length));
              chunk.flush([{ row: row.add(i), column, sums: held.load(i.mul(streams).add(stream)) }]);
            });
          });
        });
      });
    });
  });
  if (!finish) return;
  k.for({ start: frame.row, end: rowEnd }, (row) => {
    const run: RunVector = (column, width, count) => finish(row, column, width, undefined, count);
    runSpan(k, run, frame.column, frame.column.add(columns), {
      lanes,
      tail: frame.masked ? "masked" : "scalar",
    });
  });
}
