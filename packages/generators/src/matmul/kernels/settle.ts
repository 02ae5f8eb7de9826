// Moves a chunk's sums from a processor core's first cache to their totals. After the last chunk the totals go
// through the epilogue on the way, so a product of one chunk never stores them.

import type { Expr } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Chunk, Frame } from "./frame.js";
import { eachVector, type U32 } from "./parameters.js";

/** It lies inside the matrix. */
export interface Rectangle {
  readonly row: U32;
  readonly rows: U32;
  readonly column: U32;
  readonly columnEnd: U32;
  readonly lanes: Lanes;
}

/** `sumsAt` takes a row counted from the rectangle's first. */
export function settle(
  { k, finish }: Frame,
  chunk: Chunk,
  { row, rows, column, columnEnd, lanes }: Rectangle,
  sumsAt: (i: U32, column: U32, lanes: Lanes) => Expr,
): void {
  const each = (use: (row: U32, column: U32, sums: Expr) => void) => (): void => {
    k.for(rows, (i) => {
      eachVector(k, lanes, column, columnEnd, (at, width) => use(row.add(i), at, sumsAt(i, at, width)));
    });
  };
  const flush = each((at, first, sums) => chunk.flush([{ row: at, column: first, sums }]));
  if (finish) k.if(chunk.isLast, each(chunk.conclude), flush);
  else flush();
}
