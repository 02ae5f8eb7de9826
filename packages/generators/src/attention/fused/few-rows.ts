// The fused kernel for a few rows, as when decoding. Memory is the limit, so each key and each value is read once, in
// order, for all the rows. Keys are transposed in registers, since a sum cannot be spread over lanes.

import type { Expr } from "@samebit/kernel/internal";
import type { ElementType, Lanes } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { BLOCK, LANES, SEGMENT } from "../../axis/order.js";
import { positionsFrom } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import { ceilDiv, eachVector, type U32 } from "../../matmul/kernels/parameters.js";
import { copyRows } from "../../matmul/kernels/rearrange.js";
import { lanesOf } from "../../matmul/kernels/register-block.js";
import { wideReader } from "../../matmul/kernels/wide-reads.js";
import { STAGED_LINE } from "../../matmul/serial-memory.js";
import { greatestOf, scoreOf, softmaxOf, weightOf } from "../formulas.js";
import { eachSpan, leaveOutHidden, prefetchRows, type Context } from "./context.js";
import { addLines, lineVariable } from "./lines.js";
import { KEY_BLOCK } from "./tile.js";

/** Keys and values are asked for so many rows before their turn. A cache seldom stays near a core between tokens. */
const AHEAD = 32;

/** One run of memory for each row of the tile. */
interface Rows {
  load(i: U32 | number, at: U32, lanes?: Lanes): Expr;
  store(i: U32 | number, at: U32, values: Expr): void;
}

function rowsIn({ k }: Context, { array, base }: Context["scores"], length: U32 | number): Rows {
  const place = (i: U32 | number, at: U32): U32 => base.add(k.constant("u32", i).mul(length)).add(at);
  return {
    load: (i, at, lanes = 1) => array.load(place(i, at), { lanes }),
    store: (i, at, values) => array.store(place(i, at), values),
  };
}

function localRows(context: Context, name: string): Rows {
  const { k, type, tile } = context;
  return rowsIn(
    context,
    { array: k.shared<ElementType>(name, type, tile.rows * STAGED_LINE), base: k.u32(0) },
    STAGED_LINE,
  );
}

const zeros = ({ k, type }: Context, lanes: Lanes): Expr => k.constant(type, 0).splat(lanes);

function multiplyKeys(context: Context, scores: Rows): void {
  const { k, tile, top, end, width, inputs } = context;
  const { lanes } = tile;
  // A second vector of keys hides the multiply-add's latency, where more rows do not.
  const count = tile.rows < 3 && lanes < 16 ? 2 : 1;
  const queries = localRows(context, "queries");
  copyRows(k, inputs.query, top, k.u32(tile.rows), { start: k.u32(0), end: width }, (i, at, values) =>
    queries.store(i, at, values),
  );
  k.for({ end, step: count * lanes }, (first) => {
    prefetchRows(context, inputs.key, first.add(AHEAD), count * lanes, width);
    const reader = wideReader(k, { ...inputs.key, outerSize: end }, first, { lanes, count, depth: 1 });
    const sums = range(tile.rows).map(() => reader.starts.map(() => k.variable(zeros(context, lanes))));
    reader.each(k.u32(0), width, (vectors, inner) => {
      for (const [i, ofRow] of sums.entries()) {
        const factor = queries.load(i, inner);
        for (const [at, sum] of ofRow.entries()) sum.set(factor.fma(pick(vectors, at), sum.get()));
      }
    });
    for (const [i, ofRow] of sums.entries())
      for (const [at, sum] of ofRow.entries()) scores.store(i, pick(reader.starts, at), sum.get());
  });
}

/** Turns a row's products into weights. From the row's own end to `padded` they are 0. */
function normalise(context: Context, scores: Rows, i: U32, padded: U32): void {
  const { k, type, tile, top, count, end, inputs, endOf, isShort } = context;
  const { lanes } = tile;
  const row = top.add(i.min(count.sub(1)));

  function termsAt(key: U32): Expr | undefined {
    const { mask } = inputs;
    if (!mask) return undefined;
    const terms = k.variable(zeros(context, lanes));
    const singly = (): Expr =>
      k.vector(range(lanes).map((lane) => mask.line(row).load(key.add(lane).min(end.sub(1)))));
    k.if(
      key.add(lanes).le(end),
      () => terms.set(mask.line(row, { lanes }).load(key)),
      () => terms.set(singly()),
    );
    return terms.get();
  }

  const maximum = greatestOf(k, type, lanes);
  const greatest = k.variable(maximum.start);
  k.for({ end: padded, step: lanes }, (key) => {
    const masked = scoreOf(context, scores.load(i, key, lanes), termsAt(key));
    const score = positionsFrom(k, key, lanes).lt(endOf(row)).select(masked, -Infinity);
    scores.store(i, key, score);
    greatest.set(maximum.add(greatest.get(), maximum.state(score)));
  });
  const softmax = softmaxOf(context, maximum.finish(lanesOf(greatest.get()).reduce(maximum.add)), isShort);

  const zero = range(LANES / lanes).map(() => zeros(context, lanes));
  const total = k.variable(zeros(context, 1));
  eachSpan(k, { start: k.u32(0), end: padded }, SEGMENT, (segment) => {
    const ofBlocks = lineVariable(k, zero);
    eachSpan(k, segment, BLOCK, (block) => {
      const ofSteps = lineVariable(k, zero);
      k.for({ ...block, step: LANES }, (step) => {
        const terms = zero.map((_, at) => softmax.term(scores.load(i, step.add(at * lanes), lanes)));
        terms.forEach((vector, at) => scores.store(i, step.add(at * lanes), vector));
        ofSteps.set(addLines(ofSteps.get(), terms));
      });
      ofBlocks.set(addLines(ofBlocks.get(), ofSteps.get()));
    });
    total.set(
      total.get().add(
        ofBlocks
          .get()
          .flatMap(lanesOf)
          .reduce((sum, next) => sum.add(next)),
      ),
    );
  });
  const factor = softmax.factor(total.get());
  k.for({ end: padded, step: lanes }, (key) =>
    scores.store(i, key, weightOf(scores.load(i, key, lanes), factor)),
  );
}

/** The sums stay in the first cache while the values sweep past them. */
function weighValues(context: Context, weights: Rows): Rows {
  const { k, tile, end, valueWidth, inputs } = context;
  const [sums, totals] = [localRows(context, "sums"), localRows(context, "totals")];
  const eachSum = (body: (i: U32, column: U32) => void): void =>
    k.for(tile.rows, (i) => k.for({ end: valueWidth, step: tile.lanes }, (column) => body(i, column)));

  function sweep(start: U32, stop: U32, depth: number): void {
    k.for({ start, end: stop, step: depth }, (first) => {
      prefetchRows(context, inputs.value, first.add(AHEAD), depth, valueWidth);
      const keys = range(depth).map((at) => first.add(at));
      const factors = range(tile.rows).map((i) => keys.map((key) => weights.load(i, key)));
      eachVector(k, tile.lanes, k.u32(0), valueWidth, (column, lanes) => {
        const values = keys.map((key) => inputs.value.line(key, { lanes }).load(column));
        for (const [i, ofRow] of factors.entries())
          sums.store(
            i,
            column,
            ofRow.reduce((sum, factor, at) => factor.fma(pick(values, at), sum), sums.load(i, column, lanes)),
          );
      });
    });
  }

  eachSum((i, column) => totals.store(i, column, zeros(context, tile.lanes)));
  eachSpan(k, { start: k.u32(0), end }, MATMUL_CHUNK_LENGTH, (chunk) => {
    eachSum((i, column) => sums.store(i, column, zeros(context, tile.lanes)));
    const whole = chunk.end.sub(chunk.end.rem(tile.block));
    sweep(chunk.start, whole, tile.block);
    sweep(whole, chunk.end, 1);
    eachSum((i, column) =>
      totals.store(i, column, totals.load(i, column, tile.lanes).add(sums.load(i, column, tile.lanes))),
    );
  });
  return totals;
}

export function fewRows(context: Context): void {
  const { k, tile, top, count, end, valueWidth, outputs } = context;
  const padded = ceilDiv(end, KEY_BLOCK).mul(KEY_BLOCK);
  const scores = rowsIn(context, context.scores, padded);
  multiplyKeys(context, scores);
  k.for(tile.rows, (i) => normalise(context, scores, i, padded));
  const totals = weighValues(context, scores);

  leaveOutHidden(context, {
    sum() {
      const sum = k.variable(zeros(context, tile.lanes));
      k.for(count, (i) =>
        k.for({ end: valueWidth, step: tile.lanes }, (column) =>
          sum.set(sum.get().add(totals.load(i, column, tile.lanes))),
        ),
      );
      return sum.get();
    },
    weight: (i, key) => scores.load(i, key),
    total: (i, column) => totals.load(i, column),
    setTotal: (i, column, value) => totals.store(i, column, value),
  });
  const { array, place } = outputs.result;
  k.for(count, (i) =>
    eachVector(k, tile.lanes, k.u32(0), valueWidth, (column, lanes) =>
      array.store(place(top.add(i), column), totals.load(i, column, lanes)),
    ),
  );
}
