// The step for a processor core. A workgroup of one walks its tile: a chunk of a few rows of A stays in the
// first cache while the chunk of the tile's columns of B streams from the second. Each step along K
// multiplies a few scalars of A by a few wide vectors of B.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { SerialVariant } from "../variant.js";
import type { Chunk, Frame, GemmSpec } from "./frame.js";
import { eachVector, type U32 } from "./parameters.js";
import { wideReader } from "./wide-reads.js";

/** A vector that was moved back from the edge starts before its block, so each line has a margin. */
const scratchLine = ({ block, lanes }: SerialVariant): number => block[1] + lanes;

export const serialScratchLength = (variant: SerialVariant): number =>
  variant.block[0] * scratchLine(variant);

export function serialStep(frame: Frame, { variant }: GemmSpec<SerialVariant>): void {
  const { k, m, n, a, finish } = frame;
  const { lanes, depth } = variant;
  const [rows, columns] = variant.block;
  const count = columns / lanes;
  const rowEnd = frame.row.add(frame.tileRows).min(m);
  const columnEnd = frame.column.add(frame.tileColumns).min(n);
  const line = scratchLine(variant);
  const scratch = k.shared<ElementType>("edge", frame.type, serialScratchLength(variant));

  function multiplyBlock(chunk: Chunk, row: U32, column: U32): void {
    const reader = wideReader(k, frame.b, column, { lanes, count, depth });
    const zero: Expr = k.constant(frame.type, 0).splat(lanes);
    const sums = range(rows).map(() => range(count).map(() => k.variable(zero)));
    const firsts = range(rows).map((i) =>
      a.panel ? a.index(row, k.u32(0)).add(i) : a.index(row.add(i).min(m.sub(1)), k.u32(0)),
    );
    reader.each(chunk.start, chunk.end, (vectors, inner) => {
      for (const [i, sumsOfRow] of sums.entries()) {
        const factor = a.array.load(pick(firsts, i).add(inner.mul(a.innerStride)));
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
      k.for({ start: frame.column, end: columnEnd, step: columns }, (column) =>
        multiplyBlock(chunk, row, column),
      );
    });
  });
  if (!finish) return;
  k.for({ start: frame.row, end: rowEnd }, (row) => {
    eachVector(k, lanes, frame.column, columnEnd, (column, width) => finish(row, column, width));
  });
}
