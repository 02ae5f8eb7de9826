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
import { numberSegments, type Extent, type Segment, type Visit, type Walk } from "./walk.js";

function serialSegment(k: KernelBuilder, { line, start, end }: Extent, next: Place, lanes: Lanes): Segment {
  const tail = end.sub(end.and(lanes - 1));
  const usedLanes = end.sub(start).min(LANES);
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
        k.for({ end: usedLanes, step: lanes }, (lane) => {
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
      k.for(usedLanes, (lane) => total.add(totals.load(lane, 1)));
      return total.get();
    },

    each: (emit) => runSpan(k, (at, count) => emit(visitAt(at, count)), start, end, lanes),
  };
}

export function alongSerial(job: AxisJob, lanes: Lanes, capabilities: Capabilities): Walk {
  const { length } = sizesOf(job.positions);
  const segments = numberSegments(job);
  const items = shareItems(segments.count, length, capabilities);
  return {
    ...items,
    key: `serial ${lanes}`,
    stateBytes: LANES * stateBytes(statisticsOf(job)),
    keeping: { least: Math.ceil(length / LANES) * LANES, most: SEGMENT },
    scalars: [...items.scalars, ...segments.scalars, segments.count - 1],
    declare(k) {
      const [forEachItem, locate] = [items.declare(k), segments.declare(k)];
      const lastItem = k.scalar("lastItem", "u32");
      return (body) =>
        forEachItem((item) =>
          body(serialSegment(k, locate(item), locate(item.add(1).min(lastItem)).line, lanes)),
        );
    },
  };
}
