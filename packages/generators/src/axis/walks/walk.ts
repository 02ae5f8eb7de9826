// A walk is one way to take a device through segments of lines. All walks fold in the order of order.ts.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Place, Word } from "../access.js";
import { divide, type Launch } from "../items.js";
import type { AxisJob } from "../job.js";
import { sourceOf } from "../job.js";
import { sizesOf } from "../lines.js";
import { SEGMENT, segmentCount } from "../order.js";
import type { Fold, State } from "../statistics.js";

/** The terms of the sources' values at some positions on the axis. */
export type Terms = (values: readonly Expr[], positions: Word) => State;

/** A segment of one line, or of several neighbours with a vector lane each. */
export interface Segment {
  /** The lines in hand. Its `at` numbers this segment's result among theirs. */
  readonly line: Place;
  /** With `keep`, which needs `keepsTerms`, a later `each` gives the terms in place of the values. */
  fold(fold: Fold, terms: Terms, keep: boolean): State;
  each(visit: (value: Expr, place: Place) => void): void;
  /** Emits code that only one of the invocations on this segment runs. */
  once(emit: () => void): void;
}

export type Read = (place: Place) => Expr[];

/** Stores any value where a result will be stored later. A job never reads its outputs. */
export type Scribble = (place: Place, value: Expr) => void;

export interface Walk extends Launch {
  readonly key: string;
  readonly keepsTerms: boolean;
  /** Declares the walk's scalars. The function that it gives emits the kernel's code. */
  declare(k: KernelBuilder): (read: Read, body: (segment: Segment) => void, scribble: Scribble) => void;
}

/** A segment of one line, from `start` to `end` on the axis. */
export interface Extent {
  readonly line: Place;
  readonly start: Word;
  readonly end: Word;
}

export interface Segments {
  readonly count: number;
  readonly scalars: readonly number[];
  declare(k: KernelBuilder): (segment: Word) => Extent;
}

/** Numbers all the segments of a job's lines. */
export function numberSegments(job: AxisJob): Segments {
  const { inner, lines, length } = sizesOf(sourceOf(job));
  return {
    count: lines * segmentCount(length),
    scalars: [inner, segmentCount(length), length],
    declare(k) {
      const [inners, parts] = [k.scalar("inner", "u32"), k.scalar("segments", "u32")];
      const end = k.scalar("length", "u32");
      return (segment) => {
        const [line, at] = divide(segment, parts);
        const [outer, inner] = divide(line, inners);
        const start = at.mul(SEGMENT);
        return { line: { outer, inner, at, lanes: 1 }, start, end: start.add(SEGMENT).min(end) };
      };
    },
  };
}
