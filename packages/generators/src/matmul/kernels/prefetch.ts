// Weights come from memory, and only the first block of rows would wait for them. So while one strip of B is
// multiplied, each block of rows asks for its share of the next.

import { range } from "../../lists.js";
import type { SerialVariant } from "../variant.js";
import type { Chunk, Frame } from "./frame.js";
import { lineLength } from "./operand.js";
import { ceilDiv, type U32 } from "./parameters.js";

export interface Strip {
  readonly chunk: Chunk;
  readonly first: U32;
  readonly width: U32;
  readonly rowBlocks: U32;
}

/** Takes a block's number among the rows, and its column. Gives what each pass of its innermost loop does. */
export type Prefetcher = (block: U32, column: U32) => (inner: U32) => void;

/** With so many blocks of rows for each of a block's panels, every line is asked for. */
const LEAST_SHARES = 2;

/** After a strip comes the tile's next, then the first of the next chunk, and then the next tile's. */
export function prefetcherOf(
  frame: Frame,
  variant: SerialVariant,
  { chunk, first, width, rowBlocks }: Strip,
): Prefetcher | undefined {
  const { k, n, b } = frame;
  const { panel } = b;
  if (!variant.prefetches || b.quantised || b.patches || (!panel && (variant.reads !== "staged" || b.alongK)))
    return undefined;
  const next = first.add(width);
  const staysInChunk = next.lt(frame.column.add(frame.tileColumns).min(n));
  const corner = staysInChunk.or(chunk.isLast).select(next, frame.column);
  const start = staysInChunk.select(chunk.start, chunk.isLast.select(k.u32(0), chunk.end));
  if (!panel) {
    // In place, each step along K is a line of its own.
    const steps = Math.ceil(variant.depth / LEAST_SHARES);
    return (block, column) => (inner) => {
      const step = start.add(inner.sub(chunk.start)).add(block.rem(LEAST_SHARES).mul(steps));
      for (const at of range(steps)) b.prefetch(corner.add(column.sub(first)), step.add(at), 0);
    };
  }
  const [panels, line] = [variant.block[1] / panel, lineLength(b)];
  const lines = Math.ceil((variant.depth * panel) / line / LEAST_SHARES);
  const perStep = ceilDiv(k.u32(panel), rowBlocks.div(panels).max(1));
  return (block, column) => {
    const outer = corner.add(column.sub(first)).add(block.rem(panels).mul(panel));
    const stepsBefore = block.div(panels).mul(chunk.end.sub(chunk.start));
    return (inner) => {
      const skip = stepsBefore.add(inner.sub(chunk.start)).mul(perStep);
      for (const at of range(lines)) b.prefetch(outer, start, skip.add(at * line));
    };
  };
}
