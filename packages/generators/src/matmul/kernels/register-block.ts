// The outputs that one invocation of a GPU kernel holds in registers. A block is made of groups of up to
// 4 × 4 outputs, spread across the tile so that neighbouring invocations touch neighbouring vectors.

import type { Expr } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { GeneratedVariant } from "../variant.js";
import { multiplyAddOf } from "./chunk-arithmetic.js";
import type { Chunk, Frame } from "./frame.js";
import { unhoisted, type U32 } from "./parameters.js";

/** The rows, or the columns, of an invocation's block, counted from the corner of the tile. */
export interface Side {
  readonly count: number;
  /** So many consecutive ones make a group. */
  readonly width: Lanes;
  readonly at: (which: U32 | number) => U32;
  /** Counted from the block's first, so it is the same in every invocation. */
  readonly offset: (which: U32 | number) => U32;
}

export interface Accumulators {
  /** One step along K, given A's element for each row and B's for each column. */
  multiplyAdd(a: readonly Expr[], b: readonly Expr[]): void;
  flush(chunk: Chunk): void;
}

export interface RegisterBlock {
  readonly rows: Side;
  readonly columns: Side;
  /** Zeroed accumulators. */
  start(): Accumulators;
  /** Runs the epilogue in one rolled loop, so that its code appears once. */
  finish(): void;
}

export const groupWidth = (count: number): Lanes => (count % 4 === 0 ? 4 : count % 2 === 0 ? 2 : 1);

export const lanesOf = (vector: Expr): Expr[] => range(vector.lanes).map((lane) => vector.lane(lane));

/** Subgroups of 32 cover 4 × 8 blocks: they then read one bank line of B and half of one of A at each step. */
const SUBGROUP_COLUMNS = 8;

export function registerBlock(frame: Frame, variant: GeneratedVariant, sumLanes: Lanes): RegisterBlock {
  const { tile, block } = variant;
  const step = multiplyAddOf(variant);
  const { k, m, n, type, finish } = frame;
  const [down, across] = [tile[0] / block[0], tile[1] / block[1]];
  const strip = down >= 4 && block[1] >= 4 ? Math.min(across, SUBGROUP_COLUMNS) : across;
  const id = k.localId.x;

  function side(count: number, invocations: number, own: U32): Side {
    const width = groupWidth(count);
    const offset = (which: U32 | number): U32 => {
      const index = k.constant("u32", which);
      return index
        .div(width)
        .mul(invocations * width)
        .add(index.rem(width));
    };
    return { count, width, offset, at: (which) => own.mul(width).add(offset(which)) };
  }

  const rows = side(block[0], down, id.div(strip).rem(down));
  const columns = side(
    block[1],
    across,
    id
      .div(strip * down)
      .mul(strip)
      .add(id.rem(strip)),
  );
  const storeLanes = Math.min(sumLanes, columns.width);

  function start(): Accumulators {
    const sums = range(rows.count).map(() =>
      range(columns.count).map(() => k.variable<Expr["type"]>(k.constant(type, 0))),
    );
    return {
      multiplyAdd(a, b) {
        for (const [i, line] of sums.entries())
          for (const [j, sum] of line.entries()) sum.set(step(pick(a, i), pick(b, j), sum.get()));
      },
      flush(chunk) {
        const corner = (first: U32, { at }: Side): U32 => unhoisted(first.add(at(0)), chunk.start);
        const [top, left] = [corner(frame.row, rows), corner(frame.column, columns)];
        // Row by row, so that few totals are in registers beside the sums.
        for (const [i, line] of sums.entries()) {
          const row = top.add(rows.offset(i));
          const parts = range(columns.count / storeLanes).map((group) => {
            const j = group * storeLanes;
            const column = left.add(columns.offset(j));
            const vector = k.vector(line.slice(j, j + storeLanes).map((sum) => sum.get()));
            return { row, column, sums: vector, inside: row.lt(m).and(column.lt(n)) };
          });
          chunk.flush(parts);
        }
      },
    };
  }

  return {
    rows,
    columns,
    start,
    finish() {
      if (!finish) return;
      // Each turn waits for memory, so whole groups take one. Narrower blocks are those whose code must be short.
      const lanes = storeLanes === 4 ? 4 : 1;
      // A bound that is known only at run time keeps the loop from being unrolled.
      k.for({ end: m.min(1).mul(rows.count * columns.count), step: lanes }, (at) => {
        const row = frame.row.add(rows.at(at.div(columns.count)));
        const column = frame.column.add(columns.at(at.rem(columns.count)));
        k.if(row.lt(m).and(column.lt(n)), () => finish(row, column, lanes));
      });
    },
  };
}
