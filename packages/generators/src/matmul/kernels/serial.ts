// The step for a processor core. A workgroup of one walks its tile: a chunk of a few rows of A stays in the
// first cache while the chunk of the tile's columns of B streams from the second. Each step along K
// multiplies a few scalars of A by a few wide vectors of B.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { pick, range } from "../../lists.js";
import type { SerialVariant } from "../variant.js";
import type { Chunk, Frame, GemmSpec } from "./frame.js";
import { eachVector, type U32 } from "./parameters.js";
import { wideReader } from "./wide-reads.js";

/** A vector that was moved back from the edge starts before its block, so each line has a margin. */
const scratchLine = ({ block, lanes }: SerialVariant): number => block[1] + lanes;

export const serialScratchLength = (variant: SerialVariant): number =>
  variant.block[0] * scratchLine(variant);

/** The elements of workgroup memory that hold a chunk of a block's rows, where A has a prologue. */
export const computedRowsLength = ({ block }: SerialVariant): number => block[0] * MATMUL_CHUNK_LENGTH;

/** Gives a reader of one of the block's rows of A. */
type Rows = (i: number) => (inner: U32) => Expr;

/** A prologue runs once for all the blocks along the tile, and by vectors. */
function rowsOf({ k, m, a, type }: Frame, variant: SerialVariant): (chunk: Chunk, row: U32) => Rows {
  const [rows] = variant.block;
  const rowAt = (row: U32, i: U32 | number): U32 => row.add(i).min(m.sub(1));
  if (!a.program) {
    return (_, row) => (i) => {
      const line = a.panel ? a.line(row, { across: i }) : a.line(rowAt(row, i));
      return (inner) => line.load(inner);
    };
  }
  const computed = k.shared<ElementType>("rows", type, computedRowsLength(variant));
  return ({ start, end }, row) => {
    const place = (i: U32, inner: U32): U32 => inner.sub(start).add(i.mul(MATMUL_CHUNK_LENGTH));
    k.for(rows, (i) => {
      eachVector(k, a.alongK ? a.lanes : 1, start, end, (inner, lanes) =>
        computed.store(place(i, inner), a.line(rowAt(row, i), { lanes }).load(inner)),
      );
    });
    return (i) => (inner) => computed.load(place(k.u32(i), inner));
  };
}

export function serialStep(frame: Frame, { variant }: GemmSpec<SerialVariant>): void {
  const { k, m, n, finish } = frame;
  const { lanes, depth } = variant;
  const [rows, columns] = variant.block;
  const count = columns / lanes;
  const rowEnd = frame.row.add(frame.tileRows).min(m);
  const columnEnd = frame.column.add(frame.tileColumns).min(n);
  const line = scratchLine(variant);
  const scratch = k.shared<ElementType>("edge", frame.type, serialScratchLength(variant));
  const prepareRows = rowsOf(frame, variant);

  function multiplyBlock(chunk: Chunk, row: U32, column: U32, rowOfA: Rows): void {
    const reader = wideReader(k, frame.b, column, { lanes, count, depth });
    const zero: Expr = k.constant(frame.type, 0).splat(lanes);
    const sums = range(rows).map(() => range(count).map(() => k.variable(zero)));
    const factors = range(rows).map(rowOfA);
    reader.each(chunk.start, chunk.end, (vectors, inner) => {
      for (const [i, sumsOfRow] of sums.entries()) {
        const factor = pick(factors, i)(inner);
        for (const [j, sum] of sumsOfRow.entries()) sum.set(factor.fma(pick(vectors, j), sum.get()));
      }
    });

    const parts = sums.flatMap((sumsOfRow, i) =>
      sumsOfRow.map((sum, j) => ({ i, j, row: row.add(i), column: column.add(j * lanes), sums: sum.get() })),
    );
    const flushEdge = (): void => {
      const place = (i: U32, at: U32): U32 => i.mul(line).add(at.add(lanes).sub(column));
      for (const part of parts) scratch.store(place(k.u32(part.i), pick(reader.starts, part.j)), part.sums);
      k.for(m.sub(row).min(rows), (i) => {
        k.for({ start: column, end: column.add(columns).min(n) }, (at) => {
          chunk.flush([{ row: row.add(i), column: at, sums: scratch.load(place(i, at)) }]);
        });
      });
    };
    k.if(row.add(rows).le(m).and(column.add(columns).le(n)), () => chunk.flush(parts), flushEdge);
  }

  frame.eachChunk((chunk) => {
    k.for({ start: frame.row, end: rowEnd, step: rows }, (row) => {
      const rowOfA = prepareRows(chunk, row);
      k.for({ start: frame.column, end: columnEnd, step: columns }, (column) =>
        multiplyBlock(chunk, row, column, rowOfA),
      );
    });
  });
  if (!finish) return;
  k.for({ start: frame.row, end: rowEnd }, (row) => {
    eachVector(k, lanes, frame.column, columnEnd, (column, width) => finish(row, column, width));
  });
}
