// One invocation folds whole segments of neighbouring lines, with a vector lane for each line. It suits outer
// axes and short lines, and works with any size of workgroup, since it has no barrier.

import type { KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { runSpan, vectorsKey, type Vectors } from "../../elementwise/span.js";
import type { Place, Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { leadOf, partCount, type AxisJob } from "../job.js";
import { AXIS, INNER, sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT } from "../order.js";
import { running, type State } from "../statistics.js";
import type { Segment, Visit, Walk } from "./walk.js";

/** The lines that a processor core takes together, so that it uses whole cache lines of every type. */
const SERIAL_LINES = 64;

/** A line of `short` length has one element in each lane, so it is folded in index order. */
type Form = "short" | "whole" | "lane";

export function acrossSegment(k: KernelBuilder, line: Place, length: Word, form: Form): Segment {
  const { lanes } = line;
  const visit = (at: Word): Visit => ({
    place: { ...line, at },
    positions: at.splat(lanes),
    keptAt: at.mul(lanes),
  });
  return {
    line,
    once: (emit) => emit(),

    fold(fold, terms) {
      const over = (start: Word, end: Word, step: number, part: (at: Word) => State): State => {
        const total = running(k, fold, lanes);
        k.for({ start, end, step }, (at) => total.add(part(at)));
        return total.get();
      };
      const term = (at: Word): State => terms(visit(at));
      if (form === "short") return over(k.u32(0), length, 1, term);

      const [segment, lane] = divide(line.at, k.u32(form === "lane" ? LANES : 1));
      const start = segment.mul(SEGMENT);
      const end = start.add(SEGMENT).min(length);
      const laneTotal = (first: Word): State =>
        over(first, end, BLOCK, (block) => over(block, block.add(BLOCK).min(end), LANES, term));
      return form === "lane" ? laneTotal(start.add(lane)) : over(start, start.add(LANES), 1, laneTotal);
    },

    each: (emit) => k.for(length, (at) => emit(visit(at))),
  };
}

/** On a GPU, more than one lane must be aligned in every operand, and divide the inner size. */
export function across(job: AxisJob, vectors: Vectors, capabilities: Capabilities): Walk {
  const lead = leadOf(job);
  const { outer, inner, length } = sizesOf(lead);
  const serial = capabilities.serialLanes !== undefined;
  const form = job.lanesApart ? "lane" : length <= LANES ? "short" : "whole";
  const width = serial ? SERIAL_LINES : vectors.lanes;
  const [spans, parts] = [Math.ceil(inner / width), partCount(job)];
  const items = shareItems(outer * parts * spans, Math.min(inner, width) * length, capabilities);
  // Neighbouring invocations take whatever lies side by side in memory.
  const partsFirst = form === "lane" && (lead.strides[AXIS] ?? 0) < (lead.strides[INNER] ?? 0);
  return {
    ...items,
    key: `across ${form} ${vectorsKey(vectors)}${partsFirst ? " parts first" : ""}`,
    stateBytes: 0,
    keeping:
      serial && form === "short" ? { least: LANES * vectors.lanes, most: LANES * vectors.lanes } : undefined,
    scalars: [...items.scalars, ...(partsFirst ? [parts, spans] : [spans, parts]), inner, length],
    declare(k) {
      const forEachItem = items.declare(k);
      const [fastCount, slowCount] = [k.scalar("fast", "u32"), k.scalar("slow", "u32")];
      const [inners, end] = [k.scalar("inner", "u32"), k.scalar("length", "u32")];
      return (body) =>
        forEachItem((item) => {
          const [rest, fast] = divide(item, fastCount);
          const [outer, slow] = divide(rest, slowCount);
          const [at, first] = partsFirst ? [fast, slow.mul(width)] : [slow, fast.mul(width)];
          const run = (inner: Word, lanes: Lanes, count?: Word): void =>
            body(acrossSegment(k, { outer, inner, at, lanes, count, aligned: !serial }, end, form));
          if (serial) runSpan(k, run, first, first.add(width).min(inners), vectors);
          else run(first, vectors.lanes);
        });
    },
  };
}
