// The main step for a processor core. For each chunk, a workgroup of one walks its tile in strips of columns, and
// each strip in blocks. A strip of B and the tile's rows of A stay in the second cache. Each step along K multiplies
// a few scalars of A by a few vectors of B.

import type { ArrayRef, Expr } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { pick, range } from "../../lists.js";
import { heldLine, lowBlock, STAGED_LINE, stripOf } from "../serial-memory.js";
import { panelOf, type SerialVariant, type Size2 } from "../variant.js";
import { chunkArithmetic, type ChunkArithmetic } from "./chunk-arithmetic.js";
import type { Chunk, Frame, GemmSpec } from "./frame.js";
import { ceilDiv, type U32 } from "./parameters.js";
import { copyPanel, copyRows } from "./rearrange.js";
import { settle } from "./settle.js";
import { wideReader, type WideReader } from "./wide-reads.js";

interface Context extends GemmSpec<SerialVariant> {
  readonly frame: Frame;
  readonly arithmetic: ChunkArithmetic;
}

/** Gives a reader of row `i` of the block that starts at `row`. */
type Rows = (row: U32, i: number) => (inner: U32) => Expr;

/** Gives the function that makes a chunk of the tile's first `count` rows ready. */
function rowsOfA({ frame, arithmetic, staging }: Context): (chunk: Chunk, count: U32) => Rows {
  const { k, m, a } = frame;
  if (!staging?.rowsOfA) {
    return () => (row, i) => {
      const line = a.line(row.add(i).min(m.sub(1)));
      return (inner) => arithmetic.factor(line.load(inner));
    };
  }
  const staged = k.shared<ElementType>("rows", arithmetic.type, staging.rowsOfA * STAGED_LINE);
  return (chunk, count) => {
    const place = (i: U32, inner: U32): U32 => i.mul(STAGED_LINE).add(inner.sub(chunk.start));
    copyRows(k, a, frame.row, count, chunk, (i, inner, values) =>
      staged.store(place(i, inner), arithmetic.factor(values)),
    );
    return (row, i) => (inner) => staged.load(place(row.sub(frame.row), inner).add(i * STAGED_LINE));
  };
}

/** Gives a reader of so many vectors from a column on. */
type Columns = (column: U32, count: number) => WideReader;

/** Gives the function that makes a chunk of a strip ready. */
function columnsOfB(context: Context): (chunk: Chunk, first: U32, end: U32) => Columns {
  const { frame, arithmetic, variant, staging } = context;
  const { k, b } = frame;
  const { lanes, depth } = variant;
  if (!staging?.stripOfB) {
    return () => (column, count) => {
      const reader = wideReader(k, b, column, { lanes, count, depth });
      return {
        starts: reader.starts,
        each: (start, end, use) =>
          reader.each(start, end, (vectors, inner) => use(vectors.map(arithmetic.factor), inner)),
      };
    };
  }
  const [panel, [, widest]] = [panelOf(variant), lowBlock(variant)];
  const staged = k.shared<ElementType>("strip", arithmetic.type, stripOf(variant) * MATMUL_CHUNK_LENGTH);
  return (chunk, first, end) => {
    const place = (corner: U32, inner: U32): U32 =>
      corner.sub(first).mul(MATMUL_CHUNK_LENGTH).add(inner.sub(chunk.start).mul(panel));
    const covered = ceilDiv(end.sub(first), widest).mul(widest);
    k.for({ start: first, end: first.add(covered), step: panel }, (corner) => {
      copyPanel(k, b, corner, { panel, lanes }, chunk, (inner, across, values) =>
        staged.store(place(corner, inner).add(across), arithmetic.factor(values), { aligned: true }),
      );
    });
    return (column, count) => {
      const offsets = range(count).map((at) => at * lanes);
      const step = (inner: U32): Expr[] =>
        offsets.map((offset) => {
          const across = offset % panel;
          const index = place(column, inner).add((offset - across) * MATMUL_CHUNK_LENGTH + across);
          return staged.load(index, { lanes, aligned: true });
        });
      return {
        starts: offsets.map((offset) => column.add(offset)),
        each(start, stop, use) {
          const whole = stop.sub(stop.sub(start).rem(depth));
          k.for({ start, end: whole, step: depth }, (inner) => {
            for (const at of range(depth)) use(step(inner.add(at)), inner.add(at));
          });
          if (depth > 1) k.for({ start: whole, end: stop }, (inner) => use(step(inner), inner));
        },
      };
    };
  };
}

export function blocksStep(frame: Frame, spec: GemmSpec<SerialVariant>): void {
  const { k, m, n } = frame;
  const { variant } = spec;
  const { lanes } = variant;
  const arithmetic = chunkArithmetic(frame.type, variant);
  const context = { ...spec, frame, arithmetic };
  const [[rows], [low]] = [variant.block, lowBlock(variant)];
  const [strip, line] = [stripOf(variant), heldLine(variant)];
  const held: ArrayRef = k.shared<ElementType>("held", frame.type, rows * line);
  const [prepareRows, prepareStrip] = [rowsOfA(context), columnsOfB(context)];

  const tileRows = m.sub(frame.row).min(frame.tileRows);
  const columnEnd = frame.column.add(frame.tileColumns).min(n);
  const blocks = ceilDiv(tileRows, rows);
  const lows =
    low === rows
      ? k.u32(0)
      : blocks
          .mul(rows)
          .sub(tileRows)
          .div(rows - low)
          .min(blocks);
  const highs = blocks.sub(lows);
  const rowsBefore = (block: U32): U32 => block.mul(low).add(block.min(highs).mul(rows - low));

  frame.eachChunk((chunk) => {
    const rowOfA = prepareRows(chunk, rowsBefore(blocks));
    k.for({ start: frame.column, end: columnEnd, step: strip }, (first) => {
      const end = first.add(strip).min(columnEnd);
      const readerAt = prepareStrip(chunk, first, end);
      // A vector that was moved back from the edge starts before its strip, so each line has a margin.
      const place = (i: U32, column: U32): U32 => i.mul(line).add(column.add(lanes).sub(first));

      function multiply(row: U32, [height, columns]: Size2): void {
        const factors = range(height).map((i) => rowOfA(row, i));
        k.for({ start: first, end, step: columns }, (column) => {
          const reader = readerAt(column, columns / lanes);
          const zero: Expr = k.constant(arithmetic.type, 0).splat(lanes);
          const sums = factors.map(() => reader.starts.map(() => k.variable(zero)));
          reader.each(chunk.start, chunk.end, (vectors, inner) => {
            for (const [i, sumsOfRow] of sums.entries()) {
              const factor = pick(factors, i)(inner);
              for (const [j, sum] of sumsOfRow.entries())
                sum.set(arithmetic.multiplyAdd(factor, pick(vectors, j), sum.get()));
            }
          });
          for (const [j, start] of reader.starts.entries()) {
            for (const [i, sumsOfRow] of sums.entries())
              held.store(place(k.u32(0), start).add(i * line), arithmetic.total(pick(sumsOfRow, j).get()));
          }
        });
      }

      k.for(blocks, (block) => {
        const row = frame.row.add(rowsBefore(block));
        if (low === rows) multiply(row, variant.block);
        else
          k.if(
            block.lt(highs),
            () => multiply(row, variant.block),
            () => multiply(row, lowBlock(variant)),
          );
        const count = rowsBefore(block.add(1)).min(tileRows).sub(rowsBefore(block));
        settle(frame, chunk, { row, rows: count, column: first, columnEnd: end, lanes }, (i, column, width) =>
          held.load(place(i, column), { lanes: width }),
        );
      });
    });
  });
}
