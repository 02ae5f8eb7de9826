// The fused kernel for many rows, each in a lane of its own. Every sum then runs down its lane in its defined order, and
// none crosses a vector. Keys and values are only ever broadcast, so they need no transposing.

import type { Expr } from "@samebit/kernel/internal";
import { isNarrow, type ElementType } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { positionsFrom } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import type { OperandReader } from "../../matmul/kernels/operand.js";
import { eachVector, type U32 } from "../../matmul/kernels/parameters.js";
import { copyPanel, copyRows, type Span } from "../../matmul/kernels/rearrange.js";
import { lanesOf } from "../../matmul/kernels/register-block.js";
import { squareLanes, transpose } from "../../transpose.js";
import { STAGED_LINE } from "../../matmul/serial-memory.js";
import { greatestOf, scoreOf, weightOf } from "../formulas.js";
import { eachSpan, leaveOutHidden, prefetchRows, type Context } from "./context.js";
import { exponentiate } from "./line-softmax.js";
import {
  addLines,
  linesIn,
  lineVariable,
  localLines,
  zeroLine,
  zip,
  type Lines,
  type LineVariable,
} from "./lines.js";
import { KEY_BLOCK, MAX_WIDTH } from "./tile.js";

/** Gives a reader of a block of keys or values, which counts keys from the block's first.  */
type Stage = (from: OperandReader, keys: Span, width: U32) => (key: U32, column: U32) => Expr;

/** A narrow type is first copied, so that it is widened by vectors. */
function stager({ k, type, inputs }: Context): Stage {
  if (!isNarrow(inputs.key.type))
    return (from, { start }) =>
      (key, column) =>
        from.line(start.add(key)).load(column);
  const staged = k.shared<ElementType>("staged", type, KEY_BLOCK * STAGED_LINE);
  const place = (key: U32, column: U32): U32 => key.mul(STAGED_LINE).add(column);
  return (from, { start, end }, width) => {
    copyRows(
      k,
      { ...from, outerSize: end },
      start,
      end.sub(start),
      { start: k.u32(0), end: width },
      (key, column, values) => staged.store(place(key, column), values),
    );
    return (key, column) => staged.load(place(key, column));
  };
}

/** Turns the tile's rows of an operand into lines, which count from the span's start. */
function copyToLines({ k, tile, top }: Context, from: OperandReader, span: Span, to: Lines): void {
  copyPanel(k, from, top, { panel: tile.rows, lanes: tile.lanes }, span, (inner, row, values) =>
    to.storePart(inner.sub(span.start), row, values),
  );
}

/** Adds one step of a product to the lines of sums: each takes the same line, times a number of its own. */
function multiplyAdd(
  sums: readonly LineVariable[],
  line: readonly Expr[],
  factorOf: (i: number) => Expr,
): void {
  for (const [i, sum] of sums.entries()) {
    const factor = factorOf(i);
    sum.set(zip(line, sum.get(), (vector, before) => factor.fma(vector, before)));
  }
}

/** Stores the scores, and gives each row's greatest. */
function computeScores(context: Context, scores: Lines, stage: Stage): Expr[] {
  const { k, type, tile, top, rows, common, end, width, inputs, endOf, formula } = context;
  const { lanes } = tile;
  const queries = localLines(k, tile, "queries", MAX_WIDTH);
  copyToLines(context, inputs.query, { start: k.u32(0), end: width }, queries);
  const ends = range(tile.rows / lanes).map((at) =>
    endOf(positionsFrom(k, top.add(at * lanes), lanes).min(rows.sub(1))),
  );
  const maximum = greatestOf(k, type, lanes);
  const greatest = lineVariable(
    k,
    ends.map(() => maximum.start),
  );

  function termsOf(keys: Span): ((key: U32) => Expr[]) | undefined {
    const { mask } = inputs;
    if (!mask) return undefined;
    if (context.sharesMask)
      return (key) => Array<Expr>(ends.length).fill(mask.line(top).load(key).splat(lanes));
    const terms = localLines(k, tile, "mask", KEY_BLOCK);
    copyToLines(context, mask, keys, terms);
    return (key) => terms.load(key.sub(keys.start));
  }

  eachSpan(k, { start: k.u32(0), end }, KEY_BLOCK, (keys) => {
    const keyAt = stage(inputs.key, keys, width);
    // Past the edge, a block repeats the last key. What it stores there is never read.
    const length = keys.end.sub(keys.start);
    k.for({ end: length, step: tile.block }, (first) => {
      prefetchRows(context, inputs.key, keys.end.add(first), tile.block, width);
      const sums = range(tile.block).map(() => lineVariable(k, zeroLine(k, tile)));
      k.for(width, (inner) =>
        multiplyAdd(sums, queries.load(inner), (i) => keyAt(first.add(i).min(length.sub(1)), inner)),
      );
      for (const [i, sum] of sums.entries()) scores.store(keys.start.add(first).add(i), sum.get());
    });

    const termsAt = termsOf(keys);
    const finish =
      (hides: boolean) =>
      (key: U32): void => {
        const terms = termsAt?.(key);
        const masked = scores.load(key).map((product, at) => scoreOf(context, product, terms?.[at]));
        const line = hides
          ? masked.map((score, at) => key.lt(pick(ends, at)).select(score, -Infinity))
          : masked;
        scores.store(key, line);
        greatest.set(zip(greatest.get(), line.map(maximum.state), maximum.add));
      };
    const diagonal = common.max(keys.start).min(keys.end);
    k.for({ start: keys.start, end: diagonal }, finish(false));
    if (!formula.keepsNaN) k.for({ start: diagonal, end: keys.end }, finish(true));
  });
  return greatest.get().map(maximum.finish);
}

/** Turns the terms into weights, and gives the weighted sums of the values, a column to a line. */
function weighValues(context: Context, scores: Lines, factors: readonly Expr[], stage: Stage): Lines {
  const { k, tile, end, valueWidth, inputs } = context;
  // The first chunk's sums are the totals, and those of each later one lie after them.
  const totals = localLines(k, tile, "totals", 2 * MAX_WIDTH);
  k.if(end.eq(0), () => k.for(valueWidth, (column) => totals.store(column, zeroLine(k, tile))));
  eachSpan(k, { start: k.u32(0), end }, MATMUL_CHUNK_LENGTH, (chunk) => {
    const base = chunk.start.min(1).mul(MAX_WIDTH);
    eachSpan(k, chunk, KEY_BLOCK, (keys) => {
      const valueAt = stage(inputs.value, keys, valueWidth);
      k.for(keys, (key) => {
        prefetchRows(context, inputs.value, key.add(KEY_BLOCK), 1, valueWidth);
        scores.store(key, zip(scores.load(key), factors, weightOf));
      });
      k.for({ end: valueWidth, step: tile.block }, (first) => {
        const sums = range(tile.block).map(() => lineVariable(k, zeroLine(k, tile)));
        const lineOf = (i: number): U32 => base.add(first).add(i);
        k.if(keys.start.gt(chunk.start), () => sums.forEach((sum, i) => sum.set(totals.load(lineOf(i)))));
        k.for(keys.end.sub(keys.start), (key) =>
          multiplyAdd(sums, scores.load(keys.start.add(key)), (i) =>
            valueAt(key, first.add(i).min(valueWidth.sub(1))),
          ),
        );
        for (const [i, sum] of sums.entries()) totals.store(lineOf(i), sum.get());
      });
    });
    k.if(chunk.start.gt(0), () =>
      k.for(valueWidth, (column) =>
        totals.store(column, addLines(totals.load(column), totals.load(column.add(MAX_WIDTH)))),
      ),
    );
  });
  return totals;
}

function storeRows({ k, type, tile, top, count, valueWidth, outputs }: Context, totals: Lines): void {
  const { array, place } = outputs.result;
  const side = squareLanes(tile.lanes);
  // A total starts from +0, so it is never −0. A compiler could drop the addition of a constant.
  const zero: Expr = count.shr(31).cast(type);
  k.for({ end: count, step: side }, (first) => {
    eachVector(k, side, k.u32(0), valueWidth, (column, lanes) => {
      const columns = range(lanes).map((at) => totals.loadPart(column.add(at), first, side).add(zero));
      const rows = lanes === side ? transpose(k, columns) : lanesOf(pick(columns, 0));
      // The lanes past the last row are stored in its place, and then it overwrites them.
      for (const [i, values] of [...rows.entries()].reverse())
        array.store(place(top.add(first.add(i).min(count.sub(1))), column), values);
    });
  });
}

export function manyRows(context: Context): void {
  const { k, tile, valueWidth } = context;
  const scores = linesIn(k, tile, context.scores.array, context.scores.base);
  const stage = stager(context);
  const greatest = computeScores(context, scores, stage);
  const totals = weighValues(context, scores, exponentiate(context, scores, greatest), stage);
  leaveOutHidden(context, {
    sum() {
      const sums = lineVariable(k, zeroLine(k, tile));
      k.for(valueWidth, (column) => sums.set(addLines(sums.get(), totals.load(column))));
      return sums.get().reduce((sum, next) => sum.add(next));
    },
    weight: (i, key) => scores.loadPart(key, i, 1),
    total: (i, column) => totals.loadPart(column, i, 1),
    setTotal: (i, column, value) => totals.storePart(column, i, value),
  });
  storeRows(context, totals);
}
