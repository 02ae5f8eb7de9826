// Moves a chunk's sums from a processor core's first cache to their totals. After the last chunk the totals go
// through the epilogue on the way, so a product of one chunk never stores them.

import type { Expr } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { runSpan, type RunVector } from "../../elementwise/span.js";
import type { Chunk, Frame } from "./frame.js";
import type { U32 } from "./parameters.js";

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
  { k, finish, masked }: Frame,
  chunk: Chunk,
  { row, rows, column, columnEnd, lanes }: Rectangle,
  sumsAt: (i: U32, column: U32, options: { readonly lanes: Lanes; readonly count?: U32 | undefined }) => Expr,
): void {
  const tail = masked ? "masked" : "scalar";
  function flush(): void {
    k.for(rows, (i) => {
      const run: RunVector = (at, width, count) =>
        chunk.flush([{ row: row.add(i), column: at, sums: sumsAt(i, at, { lanes: width, count }), count }]);
      // A count would be much of so short a loop's time, so only the last vector has one.
      const whole = columnEnd.sub(columnEnd.sub(column).rem(lanes));
      k.for({ start: column, end: whole, step: lanes }, (at) => run(at, lanes));
      if (lanes > 1) runSpan(k, run, whole, columnEnd, masked ? { lanes, tail } : { lanes: 1, tail });
    });
  }
  // Two registers at a time give the processor two chains of the epilogue's operations to overlap.
  const paired = Math.min(2 * lanes, 16) as Lanes;
  function conclude(): void {
    k.for(rows, (i) => {
      const run: RunVector = (at, width, count) =>
        chunk.conclude(row.add(i), at, sumsAt(i, at, { lanes: width, count }), count);
      runSpan(k, run, column, columnEnd, { lanes: masked ? paired : lanes, tail });
    });
  }
  if (finish) k.if(chunk.isLast, conclude, flush);
  else flush();
}
