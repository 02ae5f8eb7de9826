// The kernels of a scan. An invocation runs along one span of one line. On a processor, an outer axis is instead
// swept row by row for a tile of neighbouring lines, so that memory is read in long runs.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { runSpan, vectorsKey, type Vectors } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import type { Step, Target } from "../../plan.js";
import { bindLines, type Access, type BoundLines, type Place, type Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { AXIS, INNER, sizesOf } from "../lines.js";
import { asNumber, identityOf, running, sharedStates, type Fold } from "../statistics.js";
import { operandsOf, type ScanJob } from "./job.js";

/** Two f64 states for each of the most lines fit the 16 KiB that every device has. */
const TILE_LINES = { least: 8, most: 1024 };

/** One span of the lines from `first` to `last` along `inner`, and what the kernel does with its elements. */
interface Span {
  readonly fold: Fold;
  readonly exclusive: boolean;
  readonly outer: Word;
  readonly first: Word;
  readonly last: Word;
  readonly forEachBlock: (emit: (start: Word, end: Word) => void) => void;
  readonly load: (place: Place) => Expr;
  /** The job's offsets for these lines. */
  readonly offsets: (lines: Omit<Place, "at">) => Expr[];
  readonly results: Access | undefined;
  readonly storeTotal: (lines: Omit<Place, "at">, total: Expr) => void;
}

const combined = (fold: Fold, value: Expr, offsets: readonly Expr[]): Expr =>
  offsets.reduce((result, offset) => pick(fold.combine([result], [offset]), 0), value);

function runAlong(k: KernelBuilder, span: Span, vectors: Vectors, aligned: boolean): void {
  const { fold, exclusive, load, results } = span;
  const line = { outer: span.outer, inner: span.first, lanes: 1 } as const;
  const offsets = span.offsets(line);
  const blocks = running(k, fold, 1);
  span.forEachBlock((start, end) => {
    const [before, elements] = [blocks.get(), running(k, fold, 1)];
    const run = (at: Word, lanes: Lanes): void => {
      const place = { ...line, at, lanes, aligned };
      const whole = aligned ? load(place) : undefined;
      const totals = [pick(elements.get(), 0)];
      for (const lane of range(lanes))
        totals.push(
          combined(fold, pick(totals, -1), [whole?.lane(lane) ?? load({ ...line, at: at.add(lane) })]),
        );
      elements.set(totals.slice(-1));
      const own = k.vector(exclusive ? totals.slice(0, -1) : totals.slice(1));
      results?.store(place, combined(fold, own, [...before, ...offsets]));
    };
    runSpan(k, run, start, end, vectors);
    blocks.add(elements.get());
  });
  span.storeTotal(line, pick(blocks.get(), 0));
}

function runAcross(k: KernelBuilder, span: Span, vectors: Vectors): void {
  const { fold, exclusive, outer, first, last, load, results } = span;
  const [elements, blocks] = [sharedStates(k, fold, TILE_LINES.most), sharedStates(k, fold, TILE_LINES.most)];
  const identity = identityOf(k, fold, vectors.lanes);
  const forEachVector = (visit: (column: Word) => void): void =>
    k.for({ end: last.sub(first), step: vectors.lanes }, visit);
  const forEachLine = (visit: (lines: Omit<Place, "at">, column: Word) => void): void =>
    runSpan(
      k,
      (inner, lanes, count) => visit({ outer, inner, lanes, count }, inner.sub(first)),
      first,
      last,
      vectors,
    );

  forEachVector((column) => [elements, blocks].forEach((states) => states.store(column, identity)));
  span.forEachBlock((start, end) => {
    k.for({ start, end }, (at) =>
      forEachLine((lines, column) => {
        const before = elements.load(column, lines.lanes);
        const after = fold.combine(before, [load({ ...lines, at })]);
        elements.store(column, after);
        const offsets = [...blocks.load(column, lines.lanes), ...span.offsets(lines)];
        results?.store({ ...lines, at }, combined(fold, pick(exclusive ? before : after, 0), offsets));
      }),
    );
    forEachVector((column) => {
      blocks.add(column, elements.load(column, vectors.lanes));
      elements.store(column, identity);
    });
  });
  forEachLine((lines, column) => span.storeTotal(lines, pick(blocks.load(column, lines.lanes), 0)));
}

/** The job's operands can all be bound. */
export function scanStep(job: ScanJob, { capabilities }: Target): Step {
  const { fold, offsets = [], exclusive = false } = job;
  const { serialLanes, computeUnits = 1 } = capabilities;
  const { outer, inner, length } = sizesOf(job.x.view);
  const spans = Math.ceil(length / job.span);
  const tileLanes = inner >= TILE_LINES.least ? serialLanes : undefined;
  const operands = operandsOf(job);
  const bound = operands.map((operand) => bindLines(operand, tileLanes ? INNER : AXIS, capabilities));
  const isOutput = (at: number): boolean => at > offsets.length;
  const elementwise = (test: (operand: BoundLines) => boolean): boolean =>
    bound.every((operand, at) => pick(operands, at).covers > 1 || test(operand));

  const masks = tileLanes && bound.every((operand, at) => operand.isMaskable(isOutput(at)));
  const vectors: Vectors = { lanes: tileLanes ?? 4, tail: masks ? "masked" : "scalar" };
  const aligned = !serialLanes && elementwise((operand) => operand.isAligned(4));
  const share = Math.ceil(inner / Math.ceil(computeUnits / (outer * spans)));
  const width = tileLanes ? Math.min(TILE_LINES.most, Math.ceil(share / tileLanes) * tileLanes) : 1;
  const tiles = Math.ceil(inner / width);
  const items = shareItems(outer * spans * tiles, width * Math.min(length, job.span), capabilities);

  function build(k: KernelBuilder): void {
    const accesses = bound.map((operand, at) => operand.declare(k, isOutput(at) ? "output" : "input"));
    const [x, rest] = [pick(accesses, 0), accesses.slice(1)];
    const forEachItem = items.declare(k);
    const scalar = (name: string): Word => k.scalar(name, "u32");
    const [tileCount, spanCount, tileWidth] = [scalar("tiles"), scalar("spans"), scalar("width")];
    const [inners, lineLength] = [scalar("inner"), scalar("length")];
    const [blockLength, spanLength] = [scalar("block"), scalar("span")];
    const shifts = offsets.map(() => scalar("shift"));
    forEachItem((item) => {
      const [others, tile] = divide(item, tileCount);
      const [outer, at] = divide(others, spanCount);
      const [first, start] = [tile.mul(tileWidth), at.mul(spanLength)];
      const end = start.add(spanLength).min(lineLength);
      const span: Span = {
        ...{ fold, exclusive, outer, first, last: first.add(tileWidth).min(inners) },
        forEachBlock: (emit) =>
          k.for({ start, end, step: blockLength }, (block) => emit(block, block.add(blockLength).min(end))),
        load: (place) => asNumber(x.load(place)),
        offsets: (lines) =>
          shifts.map((shift, level) => pick(rest, level).load({ ...lines, at: start.shr(shift) })),
        results: job.results && pick(rest, offsets.length),
        storeTotal: (lines, total) => job.totals && pick(rest, -1).store({ ...lines, at }, total),
      };
      if (tileLanes) runAcross(k, span, vectors);
      else runAlong(k, span, vectors, aligned);
    });
  }

  const walk = `${tileLanes ? "across" : "along"} ${vectorsKey(vectors)}${aligned ? " aligned" : ""}`;
  const gives = `${job.results ? (exclusive ? "exclusive" : "inclusive") : ""} ${job.totals ? "totals" : ""}`;
  return {
    program: {
      key: ["scan", walk, fold.key, gives, bound.map(({ key }) => key).join()].join("|"),
      build: () => buildKernel({ name: "scan", workgroupSize: items.workgroupSize }, build),
    },
    buffers: bound.map(({ binding }) => binding),
    scalars: [
      ...bound.flatMap(({ scalars }) => scalars),
      ...items.scalars,
      ...[tiles, spans, width, inner, length, job.block, job.span],
      ...offsets.map(({ covers }) => 31 - Math.clz32(covers)),
    ],
    grid: items.grid,
  };
}
