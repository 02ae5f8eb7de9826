// The step with no shared memory. With one output for each invocation it is the naive kernel. With one row,
// and a depth of loads in flight, it is the matrix–vector kernel for a matrix whose rows run along N.

import type { Expr } from "@samebit/kernel/internal";
import { pick, range } from "../../lists.js";
import type { DirectVariant } from "../variant.js";
import type { Frame, GemmSpec } from "./frame.js";
import type { OperandReader } from "./operand.js";
import type { U32 } from "./parameters.js";
import { lanesOf, registerBlock, type Side } from "./register-block.js";

/** Gives the side's elements for each of `depth` steps. Rows past the edge repeat the last, and are never stored. */
function reader(operand: OperandReader, corner: U32, side: Side): (inner: U32, depth: number) => Expr[][] {
  const { alongK, lanes } = operand;
  const width = alongK ? 1 : lanes;
  const lines = range(side.count / width).map((at) => {
    const outer = corner.add(side.at(at * width)).min(operand.outerSize.sub(width));
    return { vectors: operand.line(outer, { lanes, aligned: true }), elements: operand.line(outer) };
  });
  return (inner, depth) => {
    const size = pick(lines, 0).vectors.group?.size;
    if (size && depth % size === 0) {
      return range(depth / size).flatMap((word) => {
        const readers = lines.flatMap(({ vectors }) => vectors.group?.load(inner.add(word * size)) ?? []);
        return range(size).map((at) => readers.map((read) => read(at)));
      });
    }
    if (!alongK)
      return range(depth).map((at) => lines.flatMap(({ vectors }) => lanesOf(vectors.load(inner.add(at)))));
    const runs = lines.map(({ vectors, elements }) =>
      depth < lanes
        ? [elements.load(inner)]
        : range(depth / lanes).flatMap((at) => lanesOf(vectors.load(inner.add(at * lanes)))),
    );
    return range(depth).map((at) => runs.map((run) => pick(run, at)));
  };
}

export function directStep(frame: Frame, { variant, sumLanes }: GemmSpec<DirectVariant>): void {
  const { k } = frame;
  const block = registerBlock(frame, variant, sumLanes);
  const inside = frame.row
    .add(block.rows.at(0))
    .lt(frame.m)
    .and(frame.column.add(block.columns.at(0)).lt(frame.n));

  const lines = (corner: U32, side: Side): U32[] => range(side.count).map((at) => corner.add(side.at(at)));
  const atRisk = frame.isAtRisk?.(lines(frame.row, block.rows), lines(frame.column, block.columns));

  k.if(atRisk ? inside.and(atRisk) : inside, () => {
    const readA = reader(frame.a, frame.row, block.rows);
    const readB = reader(frame.b, frame.column, block.columns);
    frame.eachChunk((chunk) => {
      const sums = block.start();
      const advance = (start: U32, end: U32, depth: number): void => {
        k.for({ start, end, step: depth }, (inner) => {
          const [a, b] = [readA(inner, depth), readB(inner, depth)];
          for (const at of range(depth)) sums.multiplyAdd(pick(a, at), pick(b, at));
        });
      };
      const whole = chunk.end.sub(chunk.end.rem(variant.depth));
      advance(chunk.start, whole, variant.depth);
      if (variant.depth > 1) advance(whole, chunk.end, 1);
      sums.flush(chunk);
    });
    block.finish();
  });
}
