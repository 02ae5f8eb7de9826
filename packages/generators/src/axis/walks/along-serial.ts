// A processor core reads a contiguous segment from start to end, with vectors along the axis. The lanes'
// totals wait in workgroup memory, so the code holds a term's vector form only twice: whole, and cut short.

import type { KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { runSpan } from "../../elementwise/plan.js";
import { range } from "../../lists.js";
import { positionsFrom, type Place, type Word } from "../access.js";
import { shareItems } from "../items.js";
import { statisticsOf, type AxisJob } from "../job.js";
import { sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT } from "../order.js";
import { identityOf, masked, running, sharedStates, stateBytes } from "../statistics.js";
import { acrossSegment } from "./across.js";
import { numberSegments, type Extent, type Segment, type Visit, type Walk } from "./walk.js";

const SHORT_LINES = 4;

function serialSegment(k: KernelBuilder, { line, start, end }: Extent, next: Place, lanes: Lanes): Segment {
  const tail = end.sub(end.and(lanes - 1));
  const visitAt = (at: Word, count: Lanes, last?: Word): Visit => ({
    place: { ...line, at, lanes: count, ...(last && { last }) },
    positions: positionsFrom(k, at, count),
    keptAt: at,
  });
  return {
    line,
    once: (emit) => emit(),

    fold(fold, terms) {
      const totals = sharedStates(k, fold, LANES);
      for (const group of range(LANES / lanes))
        totals.store(k.u32(group * lanes), identityOf(k, fold, lanes));
      k.for({ start, end, step: BLOCK }, (block) => {
        k.for({ end: LANES, step: lanes }, (lane) => {
          const sum = running(k, fold, lanes);
          const first = block.add(lane);
          k.for({ start: first, end: block.add(BLOCK).min(tail), step: LANES }, (at) =>
            sum.add(terms({ ...visitAt(at, lanes), ahead: { ...next, at } })),
          );
          // A vector that the line's end cuts short is the last step of its block and lanes.
          const ownsTail = tail.and(2 ** 32 - 1 - (BLOCK - LANES)).eq(first);
          k.if(ownsTail.and(tail.lt(end)), () => {
            const visit = visitAt(tail, lanes, end.sub(1));
            sum.add(masked(fold, visit.positions.lt(end), terms(visit)));
          });
          totals.add(lane, sum.get());
        });
      });
      const total = running(k, fold, 1);
      k.for(LANES, (lane) => total.add(totals.load(lane, 1)));
      return total.get();
    },

    each: (emit) => runSpan(k, (at, count) => emit(visitAt(at, count)), start, end, lanes),
  };
}

/**
 * With `anyLength`, the kernel has a second branch for lines of up to `LANES` elements, which takes several
 * lines to a vector. That needs an inner size of one.
 */
export function alongSerial(
  job: AxisJob,
  lanes: Lanes,
  anyLength: boolean,
  capabilities: Capabilities,
): Walk {
  const { length } = sizesOf(job.positions);
  const segments = numberSegments(job);
  const short = anyLength && length <= LANES;
  const linesEach = short ? SHORT_LINES : 1;
  const items = shareItems(Math.ceil(segments.count / linesEach), length * linesEach, capabilities);
  return {
    ...items,
    key: `serial ${lanes}${anyLength ? " any length" : ""}`,
    stateBytes: LANES * stateBytes(statisticsOf(job)),
    keeping: { least: Math.ceil(length / LANES) * LANES * linesEach, most: SEGMENT },
    scalars: [...items.scalars, ...segments.scalars, segments.count - 1, short ? length : 0],
    declare(k) {
      const [forEachItem, locate] = [items.declare(k), segments.declare(k)];
      const [last, shortLength] = [k.scalar("lastSegment", "u32"), k.scalar("shortLength", "u32")];
      return (body) => {
        const along = (item: Word): void =>
          body(serialSegment(k, locate(item), locate(item.add(1).min(last)).line, lanes));
        const across = (item: Word): void => {
          const first = { outer: item.mul(SHORT_LINES), inner: k.u32(0), at: k.u32(0) };
          body(acrossSegment(k, { ...first, lanes: SHORT_LINES, lastOuter: last }, shortLength, "short"));
        };
        if (!anyLength) forEachItem(along);
        else
          k.if(
            shortLength.eq(0),
            () => forEachItem(along),
            () => forEachItem(across),
          );
      };
    },
  };
}
