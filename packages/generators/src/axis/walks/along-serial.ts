// A processor core reads a contiguous segment from start to end, with vectors along the axis. The lanes'
// totals wait in workgroup memory, so the code holds a term's vector form only twice: whole, and cut short.

import type { ArrayRef, KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, type Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { runSpan } from "../../elementwise/plan.js";
import { pick, range } from "../../lists.js";
import { positionsFrom, type Word } from "../access.js";
import { shareItems } from "../items.js";
import { sourceOf, type AxisJob } from "../job.js";
import { sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT } from "../order.js";
import { identityOf, masked, numberType, running, sharedStates, type State } from "../statistics.js";
import { numberSegments, type Extent, type Read, type Segment, type Walk } from "./walk.js";

/** Workgroup memory that is left for the lanes' totals. */
const TOTALS_BYTES = 1024;

function serialSegment(
  k: KernelBuilder,
  { line, start, end }: Extent,
  read: Read,
  lookAhead: (at: Word) => void,
  { lanes, capacity }: { lanes: Lanes; capacity: number },
): Segment {
  const tail = end.sub(end.and(lanes - 1));
  let kept: ArrayRef | undefined;
  return {
    line,
    once: (emit) => emit(),

    fold(fold, terms, keep) {
      const totals = sharedStates(k, fold, LANES);
      if (keep) kept = k.shared("terms", fold.type, capacity);
      const termsAt = (at: Word, last?: Word): State => {
        const state = terms(read({ ...line, at, lanes, ...(last && { last }) }), positionsFrom(k, at, lanes));
        if (keep) kept?.store(at, pick(state, 0), { aligned: true });
        return state;
      };

      for (const group of range(LANES / lanes))
        totals.store(k.u32(group * lanes), identityOf(k, fold, lanes));
      k.for({ start, end, step: BLOCK }, (block) => {
        k.for({ end: LANES, step: lanes }, (lane) => {
          const sum = running(k, fold, lanes);
          const first = block.add(lane);
          k.for({ start: first, end: block.add(BLOCK).min(tail), step: LANES }, (at) => {
            if (keep) lookAhead(at);
            sum.add(termsAt(at));
          });
          // A vector that the line's end cuts short is the last step of its block and lanes.
          const ownsTail = tail.and(2 ** 32 - 1 - (BLOCK - LANES)).eq(first);
          k.if(ownsTail.and(tail.lt(end)), () =>
            sum.add(masked(fold, positionsFrom(k, tail, lanes).lt(end), termsAt(tail, end.sub(1)))),
          );
          totals.add(lane, sum.get());
        });
      });
      const total = running(k, fold, 1);
      k.for(LANES, (lane) => total.add(totals.load(lane, 1)));
      return total.get();
    },

    each(visit) {
      const run = (at: Word, count: Lanes): void => {
        const place = { ...line, at, lanes: count };
        visit(kept?.load(at, { lanes: count, aligned: true }) ?? pick(read(place), 0), place);
      };
      runSpan(k, run, start, end, lanes);
    },
  };
}

export function alongSerial(job: AxisJob, lanes: Lanes, capabilities: Capabilities): Walk {
  const { type } = sourceOf(job);
  const { length } = sizesOf(sourceOf(job));
  const segments = numberSegments(job);
  const items = shareItems(segments.count, length, capabilities);
  const room = (capabilities.limits.maxWorkgroupBytes - TOTALS_BYTES) / elementBytes[numberType(type)];
  const capacity = Math.min(SEGMENT, Math.floor(room / LANES) * LANES);
  return {
    ...items,
    key: `serial ${lanes}`,
    keepsTerms: length <= capacity,
    scalars: [...items.scalars, ...segments.scalars, segments.count - 1],
    declare(k) {
      const [forEachItem, locate] = [items.declare(k), segments.declare(k)];
      const lastItem = k.scalar("lastItem", "u32");
      return (read, body, scribble) =>
        forEachItem((item) => {
          const [own, next] = [locate(item), locate(item.add(1).min(lastItem))];
          // Costly terms leave the memory bus idle. Touching the next line and this one's results meanwhile
          // brings both into the cache, and the language has no prefetch.
          const lookAhead = (at: Word): void =>
            scribble({ ...own.line, at }, pick(read({ ...next.line, at }), 0));
          body(serialSegment(k, own, read, lookAhead, { lanes, capacity }));
        });
    },
  };
}
