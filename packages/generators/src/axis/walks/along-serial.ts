// A processor core reads contiguous segments from start to end, with vectors along the axis. The lanes' totals
// wait in workgroup memory, so the code holds a term's vector form twice at most.
//
// Adding up the lanes, and the division or root after it, are long chains of dependent operations. So each pass
// takes a group of lines in turn, and those steps then serve the whole group, with a vector lane for each line.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, type Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { positionsFrom, runSpan, vectorsKey, type Vectors } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import type { Place, Word } from "../access.js";
import { resultsOf, type Value } from "../graph.js";
import { shareItems } from "../items.js";
import { statisticsOf, type AxisJob } from "../job.js";
import { OUTER, sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT } from "../order.js";
import { asNumber, fromNumber, identityOf, masked, numberType, running } from "../statistics.js";
import { sharedStates, stateBytes, type Fold, type SharedStates, type State } from "../statistics.js";
import { acrossSegment } from "./across.js";
import { numberSegments, type Extent, type Segment, type Visit, type Walk } from "./walk.js";

/** A group stays in the first-level cache from one pass to the next. */
const GROUP = { lines: 4, elements: 2048 } as const;
/** The lanes that are left of a line's vector when a fold in any order turns to the whole group. */
const LAST_LANES = 4;

/** The same segment of lines that are neighbours along `outer`. Its `line` has a lane for each. */
interface Group extends Extent {
  readonly line: Place & { readonly lastOuter: Word };
  /** The lines in a full group. */
  readonly size: Word;
  readonly lastLine: Word;
}

type VisitAt = (at: Word, lanes: Lanes, count?: Word) => Visit;

/** The terms of one line, and where their lanes' totals go. */
interface LineFold extends Pick<Extent, "start" | "end"> {
  readonly fold: Fold;
  readonly vectors: Vectors;
  readonly terms: (at: Word, count?: Word) => State;
  readonly totals: SharedStates;
  readonly firstTotal: Word;
}

/** The vectors at `start`, `start + step` and so on, below `end`. */
interface Run {
  readonly start: Word;
  readonly end: Word;
  readonly step: number;
  /** The last of them is cut short by the end of the line. */
  readonly hasTail: Expr<"bool">;
}

/** Where the whole vectors end. */
function tailOf({ end, vectors }: LineFold): Word {
  return end.and(2 ** 32 - vectors.lanes);
}

function foldRun(k: KernelBuilder, line: LineFold, { start, end, step, hasTail }: Run): State {
  const { fold, terms, vectors } = line;
  const { lanes } = vectors;
  const sum = running(k, fold, lanes);
  const firstLanes = (count: Word, state: State): State =>
    masked(fold, positionsFrom(k, k.u32(0), lanes).lt(count), state);
  if (vectors.tail === "masked") {
    k.for({ start, end, step }, (at) => {
      const [count, state] = [line.end.sub(at), running(k, fold, lanes)];
      state.set(terms(at, count));
      k.if(count.lt(lanes), () => state.set(firstLanes(count, state.get())));
      sum.add(state.get());
    });
  } else if (vectors.tail === "scalar") {
    const tail = tailOf(line);
    const count = line.end.sub(tail);
    k.for({ start, end: end.min(tail), step }, (at) => sum.add(terms(at)));
    k.if(hasTail, () => sum.add(firstLanes(count, terms(tail, count))));
  } else k.for({ start, end, step }, (at) => sum.add(terms(at)));
  return sum.get();
}

/** With no tail to hold, the code has room for a whole step in each trip. */
function foldWholeSteps(k: KernelBuilder, line: LineFold, start: Word, end: Word): void {
  const { fold, terms, totals, firstTotal } = line;
  const { lanes } = line.vectors;
  const sums = range(LANES / lanes).map(() => running(k, fold, lanes));
  k.for({ start, end, step: LANES }, (at) =>
    sums.forEach((sum, part) => sum.add(terms(at.add(part * lanes)))),
  );
  sums.forEach((sum, part) => totals.add(firstTotal.add(part * lanes), sum.get()));
}

/** Leaves a total for each of the `LANES` lanes. */
function foldInOrder(k: KernelBuilder, line: LineFold): void {
  const { fold, start, end, totals, firstTotal } = line;
  const { lanes } = line.vectors;
  const tail = tailOf(line);
  // A vector that is cut short is the last step of its block and lanes. No run starts at 1.
  const runWithTail = tail.lt(end).select(tail.and(2 ** 32 - 1 - (BLOCK - LANES)), 1);
  for (const at of range(LANES / lanes)) totals.store(firstTotal.add(at * lanes), identityOf(k, fold, lanes));
  k.for({ start, end, step: BLOCK }, (block) => {
    const blockEnd = block.add(BLOCK).min(end);
    const addRun = (lane: Word): void => {
      const first = block.add(lane);
      const run = { start: first, end: blockEnd, step: LANES, hasTail: first.eq(runWithTail) };
      totals.add(firstTotal.add(lane), foldRun(k, line, run));
    };
    if (line.vectors.tail === "none" && 2 * lanes === LANES) foldWholeSteps(k, line, block, blockEnd);
    else k.for({ end: LANES, step: lanes }, addRun);
  });
}

/** Leaves `LAST_LANES` totals. */
function foldInAnyOrder(k: KernelBuilder, line: LineFold): void {
  const { fold, start, end, totals, firstTotal } = line;
  const { lanes } = line.vectors;
  totals.store(firstTotal, foldRun(k, line, { start, end, step: lanes, hasTail: tailOf(line).lt(end) }));
  const parts = range(lanes / LAST_LANES).map((part) =>
    totals.load(firstTotal.add(part * LAST_LANES), LAST_LANES),
  );
  totals.store(
    firstTotal,
    parts.reduce((a, b) => fold.combine(a, b)),
  );
}

function groupSegment(k: KernelBuilder, group: Group, vectors: Vectors): Segment {
  const { line, start, end } = group;
  const shared = new Map<Value, ArrayRef>();
  const keptEach = end.add(LANES - 1).and(2 ** 32 - LANES);

  const lastMember = line.lastOuter.sub(line.outer);

  const forEachLine = (emit: (visitAt: VisitAt, member: Word) => void): void =>
    k.for(lastMember.add(1), (member) => {
      const outer = line.outer.add(member);
      const next = outer.add(group.size).min(group.lastLine);
      const lineValues = new Map(
        [...shared].map(([value, array]) => [value, fromNumber(array.load(member), value.type)]),
      );
      const firstKept = member.mul(keptEach);
      const visitAt: VisitAt = (at, lanes, count) => ({
        place: { outer, inner: line.inner, at, lanes, count },
        positions: positionsFrom(k, at, lanes),
        keptAt: firstKept.add(at),
        ahead: { outer: next, inner: line.inner, at, lanes: 1 },
        lineValues,
      });
      emit(visitAt, member);
    });

  return {
    line,
    once: (emit) => emit(),

    share(value, ofEachLine) {
      const array: ArrayRef = k.shared("line values", numberType(value.type), line.lanes);
      array.store(0, asNumber(ofEachLine), { aligned: true });
      shared.set(value, array);
    },

    fold(fold, terms) {
      const totals = sharedStates(k, fold, line.lanes * LANES);
      forEachLine((visitAt, member) =>
        (fold.isAssociative ? foldInAnyOrder : foldInOrder)(k, {
          ...{ fold, vectors, start, end, totals, firstTotal: member.mul(LANES) },
          terms: (at, count) => terms(visitAt(at, vectors.lanes, count)),
        }),
      );
      const firsts = range(line.lanes).map((member) => lastMember.min(member).mul(LANES));
      const total = running(k, fold, line.lanes);
      k.for(fold.isAssociative ? LAST_LANES : end.sub(start).min(LANES), (lane) => {
        const states = firsts.map((first) => totals.load(first.add(lane), 1));
        total.add(range(fold.words).map((word) => k.vector(states.map((state) => pick(state, word)))));
      });
      return total.get();
    },

    each: (emit) =>
      forEachLine((visitAt) => runSpan(k, (...vector) => emit(visitAt(...vector)), start, end, vectors)),
  };
}

/**
 * Without masks, a vector that is cut short is slow. So with `anyLength`, such a kernel has a second branch for
 * lines of up to `LANES` elements, whose vectors run across the group.
 */
export function alongSerial(
  job: AxisJob,
  vectors: Vectors,
  anyLength: boolean,
  capabilities: Capabilities,
): Walk {
  const { positions } = job;
  const { outer, length } = sizesOf(positions);
  const linesEach = Math.max(1, Math.min(GROUP.lines, Math.floor(GROUP.elements / length)));
  const segments = numberSegments({
    ...positions,
    shape: positions.shape.with(OUTER, Math.ceil(outer / linesEach)),
  });
  const items = shareItems(segments.count, length * linesEach, capabilities);
  // Two divisions for each group would be much of a short line's time.
  const areRows = !anyLength && segments.count === Math.ceil(outer / linesEach);
  const branches = anyLength && vectors.tail === "scalar";
  const values = [...job.inputs.map(({ value }) => value), ...resultsOf(job.nodes)];
  const sharedBytes = values.filter(({ perLine }) => perLine).length * elementBytes.f64;
  return {
    ...items,
    key: `serial ${vectorsKey(vectors)}${branches ? " any length" : ""}${areRows ? " rows" : ""}`,
    stateBytes: GROUP.lines * (LANES * stateBytes(statisticsOf(job)) + sharedBytes),
    keeping: { least: Math.ceil(length / LANES) * LANES * linesEach, most: SEGMENT },
    scalars: [...items.scalars, ...segments.scalars, linesEach, outer - 1],
    declare(k) {
      const [forEachItem, locate] = [items.declare(k), segments.declare(k, areRows)];
      const [size, lastLine] = [k.scalar("linesEach", "u32"), k.scalar("lastLine", "u32")];
      return (body) =>
        forEachItem((item) => {
          const { line, start, end } = locate(item);
          const first = line.outer.mul(size);
          const lastOuter = first.add(size.sub(1)).min(lastLine);
          const group = {
            line: { ...line, outer: first, lanes: GROUP.lines, lastOuter },
            start,
            end,
            size,
            lastLine,
          };
          const along = (): void => body(groupSegment(k, group, vectors));
          if (branches) k.if(end.gt(LANES), along, () => body(acrossSegment(k, group.line, end, "short")));
          else along();
        });
    },
  };
}
