// All of attention in one launch, for a processor. A core keeps the scores of one tile of rows, and passes over them
// three times: to make them, to sum their terms, and to weigh the values.

import type { Expr } from "@samebit/kernel/internal";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import type { SlotView } from "../../elementwise/job.js";
import { positionsFrom } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import type { OperandReader } from "../../matmul/kernels/operand.js";
import { eachVector, type U32 } from "../../matmul/kernels/parameters.js";
import { copyPanel, copyRows, type Span } from "../../matmul/kernels/rearrange.js";
import { squareLanes, transpose } from "../../matmul/kernels/transpose.js";
import { STAGED_LINE } from "../../matmul/serial-memory.js";
import type { Step, Target } from "../../plan.js";
import {
  exactChunk,
  greatestOf,
  hasShortTerms,
  isMinusInfinity,
  maskInput,
  scoreOf,
  weightOf,
} from "../formulas.js";
import { attentionStep, input, type Input, type Scope } from "../launch.js";
import { sizesOf, type Piece } from "../problem.js";
import { exponentiate } from "./softmax.js";
import {
  KEY_BLOCK,
  linesIn,
  lineVariable,
  localLines,
  MAX_WIDTH,
  zeroLine,
  zip,
  type Lines,
  type LineVariable,
  type Tile,
} from "./tile.js";

type Inputs = Readonly<Record<"query" | "key" | "value", Input> & { mask: Input | undefined }>;

interface Context extends Scope<Inputs, { result: SlotView }> {
  readonly tile: Tile;
  /** The tile's first row, and how many it has. The other lanes repeat the last. */
  readonly top: U32;
  readonly count: U32;
  /** The keys before `common` are seen by every row, and those from `end` on by none. */
  readonly common: U32;
  readonly end: U32;
  readonly scores: Lines;
  /** Copies a block of keys or values, widened. It gives a reader, which counts keys from the block's first. */
  readonly stage: (from: OperandReader, keys: Span, width: U32) => (key: U32, column: U32) => Expr;
}

function eachSpan({ k }: Context, { start, end }: Span, step: number, body: (span: Span) => void): void {
  k.for({ start, end, step }, (first) => body({ start: first, end: first.add(step).min(end) }));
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
function computeScores(context: Context, sharesMask: boolean): Expr[] {
  const { k, tile, top, rows, common, end, width, scale, scores, inputs, endOf } = context;
  const queries = localLines(k, tile, "queries", MAX_WIDTH);
  copyToLines(context, inputs.query, { start: k.u32(0), end: width }, queries);
  const ends = range(tile.vectors).map((at) =>
    endOf(positionsFrom(k, top.add(at * tile.lanes), tile.lanes).min(rows.sub(1))),
  );
  const maximum = greatestOf(k, tile.type, tile.lanes);
  const greatest = lineVariable(
    k,
    ends.map(() => maximum.start),
  );

  function termsOf(keys: Span): ((key: U32) => Expr[]) | undefined {
    const { mask } = inputs;
    if (!mask) return undefined;
    if (sharesMask)
      return (key) => Array<Expr>(tile.vectors).fill(mask.line(top).load(key).splat(tile.lanes));
    const terms = localLines(k, tile, "mask", KEY_BLOCK);
    copyToLines(context, mask, keys, terms);
    return (key) => terms.load(key.sub(keys.start));
  }

  eachSpan(context, { start: k.u32(0), end }, KEY_BLOCK, (keys) => {
    const keyAt = context.stage(inputs.key, keys, width);
    // The last block of sums may pass the keys. What it stores there is never read.
    k.for({ end: keys.end.sub(keys.start), step: tile.height }, (first) => {
      const sums = range(tile.height).map(() => lineVariable(k, zeroLine(k, tile)));
      k.for(width, (inner) => multiplyAdd(sums, queries.load(inner), (i) => keyAt(first.add(i), inner)));
      for (const [i, sum] of sums.entries()) scores.store(keys.start.add(first).add(i), sum.get());
    });

    const termsAt = termsOf(keys);
    const finish =
      (hides: boolean) =>
      (key: U32): void => {
        const terms = termsAt?.(key);
        const masked = scores.load(key).map((product, at) => scoreOf(product, scale, terms?.[at]));
        const line = hides
          ? masked.map((score, at) => key.lt(pick(ends, at)).select(score, -Infinity))
          : masked;
        scores.store(key, line);
        greatest.set(zip(greatest.get(), line.map(maximum.state), maximum.add));
      };
    const diagonal = common.max(keys.start).min(keys.end);
    k.for({ start: keys.start, end: diagonal }, finish(false));
    k.for({ start: diagonal, end: keys.end }, finish(true));
  });
  return greatest.get().map(maximum.finish);
}

/** Turns the terms into weights, and gives the weighted sums of the values, a column to a line. */
function weighValues(context: Context, factors: readonly Expr[]): Lines {
  const { k, tile, end, valueWidth, scores, inputs } = context;
  // The first chunk's sums are the totals, and those of each later one lie after them.
  const totals = localLines(k, tile, "totals", 2 * MAX_WIDTH);
  k.if(end.eq(0), () => k.for(valueWidth, (column) => totals.store(column, zeroLine(k, tile))));
  eachSpan(context, { start: k.u32(0), end }, MATMUL_CHUNK_LENGTH, (chunk) => {
    const base = chunk.start.min(1).mul(MAX_WIDTH);
    eachSpan(context, chunk, KEY_BLOCK, (keys) => {
      const valueAt = context.stage(inputs.value, keys, valueWidth);
      k.for(keys, (key) => scores.store(key, zip(scores.load(key), factors, weightOf)));
      k.for({ end: valueWidth, step: tile.height }, (first) => {
        const sums = range(tile.height).map(() => lineVariable(k, zeroLine(k, tile)));
        const lineOf = (i: number): U32 => base.add(first).add(i);
        k.if(keys.start.gt(chunk.start), () => sums.forEach((sum, i) => sum.set(totals.load(lineOf(i)))));
        k.for(keys.end.sub(keys.start), (key) =>
          multiplyAdd(sums, scores.load(keys.start.add(key)), (i) => valueAt(key, first.add(i))),
        );
        for (const [i, sum] of sums.entries()) totals.store(lineOf(i), sum.get());
      });
    });
    k.if(chunk.start.gt(0), () =>
      k.for(valueWidth, (column) =>
        totals.store(
          column,
          zip(totals.load(column), totals.load(column.add(MAX_WIDTH)), (a, b) => a.add(b)),
        ),
      ),
    );
  });
  return totals;
}

/** A hidden value that is not finite has made NaN of its column, so such totals are computed again without it. */
function leaveOutHidden(context: Context, totals: Lines): void {
  const { k, tile, top, count, valueWidth, scores, inputs, endOf } = context;
  const all = lineVariable(k, zeroLine(k, tile));
  k.for(valueWidth, (column) => all.set(zip(all.get(), totals.load(column), (a, b) => a.add(b))));
  const isNaN = all
    .get()
    .reduce((a, b) => a.add(b))
    .isNaN();

  function total(i: U32, column: U32): Expr {
    const sum = k.variable<Expr["type"]>(k.constant(tile.type, 0));
    eachSpan(context, { start: k.u32(0), end: endOf(top.add(i)) }, MATMUL_CHUNK_LENGTH, ({ start, end }) => {
      const chunk = exactChunk(k, tile.type, start, end, (key) => ({
        left: scores.loadPart(key, i, 1),
        right: inputs.value.line(key).load(column),
        isHidden: inputs.mask && isMinusInfinity(inputs.mask.line(top.add(i)).load(key)),
      }));
      sum.set(sum.get().add(chunk));
    });
    return sum.get();
  }

  k.if(
    range(tile.lanes)
      .map((lane) => isNaN.lane(lane))
      .reduce((any, lane) => any.or(lane)),
    () => {
      k.for(valueWidth, (column) => {
        k.for(count, (i) =>
          k.if(totals.loadPart(column, i, 1).isNaN(), () => totals.storePart(column, i, total(i, column))),
        );
      });
    },
  );
}

function storeRows({ k, tile, top, count, valueWidth, outputs }: Context, totals: Lines): void {
  const { array, place } = outputs.result;
  const side = squareLanes(tile.lanes);
  // A total starts from +0, so it is never −0. A compiler could drop the addition of a constant.
  const zero: Expr = count.shr(31).cast(tile.type);
  k.for({ end: count, step: side }, (first) => {
    eachVector(k, side, k.u32(0), valueWidth, (column, lanes) => {
      const columns = range(lanes).map((at) => totals.loadPart(column.add(at), first, side).add(zero));
      const rows =
        lanes === side ? transpose(k, columns) : range(side).map((lane) => pick(columns, 0).lane(lane));
      // A lane past the last row repeats it, and is overwritten by it.
      for (const [i, values] of [...rows.entries()].reverse())
        array.store(place(top.add(first.add(i).min(count.sub(1))), column), values);
    });
  });
}

/** With a `workspace`, each tile has a row of it for its scores. */
export function fusedStep(piece: Piece, tile: Tile, workspace: SlotView | undefined, target: Target): Step {
  const { query, key, value, mask, result } = piece.arrays;
  const { type, lanes } = tile;
  const isShort = hasShortTerms(type, piece.fastMath, target);
  const sharesMask = mask?.view.strides.at(-2) === 0;
  const launch = {
    name: "attention",
    invocations: 1,
    form: [tile, isShort, sharesMask],
    inputs: {
      query: input(query, { lanes }),
      key: input(key, { lanes }),
      value: input(value, { lanes }),
      mask: mask && maskInput(mask, type, lanes),
    },
    outputs: { result, workspace },
    grid: [Math.ceil(sizesOf(piece).rows / tile.rows), 1, 1],
  } as const;

  return attentionStep(piece, target.capabilities, launch, (scope) => {
    const { k, rows, endOf, outputs } = scope;
    const top = k.workgroupId.x.mul(tile.rows);
    const count = rows.sub(top).min(tile.rows);
    const [common, end] = [endOf(top), endOf(top.add(count).sub(1))];
    const scores = outputs.workspace
      ? linesIn(k, tile, outputs.workspace.array, outputs.workspace.place(k.workgroupId.x, 0))
      : localLines(k, tile, "scores", tile.localKeys);
    const staged = k.shared("staged", type, KEY_BLOCK * STAGED_LINE);
    const stage: Context["stage"] = (from, keys, width) => {
      const place = (i: U32, column: U32): U32 => i.mul(STAGED_LINE).add(column);
      copyRows(
        k,
        { ...from, outerSize: keys.end },
        keys.start,
        keys.end.sub(keys.start),
        { start: k.u32(0), end: width },
        (i, column, values) => staged.store(place(i, column), values as Expr<typeof type>),
      );
      return (i, column) => staged.load(place(i, column));
    };
    const context = { ...scope, tile, top, count, common, end, scores, stage };

    const greatest = computeScores(context, sharesMask);
    const totals = weighValues(context, exponentiate(k, tile, scores, end, greatest, isShort));
    k.if(mask ? true : common.lt(end), () => leaveOutHidden(context, totals));
    storeRows(context, totals);
  });
}
