// A walk is one way to take a device through segments of lines. All walks fold in the order of order.ts.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { View } from "../../plan.js";
import type { Place, Word } from "../access.js";
import type { Value } from "../graph.js";
import { divide, type Launch } from "../items.js";
import { sizesOf } from "../lines.js";
import { SEGMENT, segmentCount } from "../order.js";
import type { Fold, State } from "../statistics.js";

/** A value as it was computed, and as other nodes read it. */
export interface Computed {
  readonly exact: Expr;
  readonly rounded: Expr;
}

/** One vector of elements, in one pass over a segment. */
export interface Visit {
  readonly place: Place;
  /** Each lane's position on the axis. */
  readonly positions: Word;
  /** The values at hand. A walk that holds the segment in registers gives every pass the same map. */
  readonly registers?: Map<Value, Computed> | undefined;
  /** Where these elements lie in an array of the walk's `keeping`. */
  readonly keptAt?: Word | undefined;
  /** The same position in a line that comes soon. */
  readonly ahead?: Place | undefined;
  /** This line's part of each value that the segment was given to `share`. */
  readonly lineValues?: ReadonlyMap<Value, Expr> | undefined;
}

/** A segment of one line, or of several neighbours with a vector lane each. */
export interface Segment {
  /** The lines in hand. Its `at` numbers this segment's result among theirs. */
  readonly line: Place;
  fold(fold: Fold, terms: (visit: Visit) => State): State;
  each(emit: (visit: Visit) => void): void;
  /** For a walk that visits the lines in hand one by one: later visits will need this value of each. */
  share?(value: Value, ofEachLine: Expr): void;
  /** Emits code that only one of the invocations on this segment runs. */
  once(emit: () => void): void;
}

export interface Walk extends Launch {
  readonly key: string;
  /** The workgroup memory that it takes for states. */
  readonly stateBytes: number;
  /** How values last from one pass to the next: in registers, or in workgroup arrays whose length is in that range. */
  readonly keeping: "registers" | { readonly least: number; readonly most: number } | undefined;
  /** Declares the walk's scalars. The function that it gives emits the kernel's code. */
  declare(k: KernelBuilder): (body: (segment: Segment) => void) => void;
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
  /** `areRows` promises an inner size of one, and lines of one segment. */
  declare(k: KernelBuilder, areRows?: boolean): (segment: Word) => Extent;
}

/** Numbers all the segments of some lines. */
export function numberSegments(view: View): Segments {
  const { inner, lines, length } = sizesOf(view);
  return {
    count: lines * segmentCount(length),
    scalars: [inner, segmentCount(length), length],
    declare(k, areRows = false) {
      const [inners, parts] = [k.scalar("inner", "u32"), k.scalar("segments", "u32")];
      const end = k.scalar("length", "u32");
      return (segment) => {
        const zero = k.u32(0);
        if (areRows) return { line: { outer: segment, inner: zero, at: zero, lanes: 1 }, start: zero, end };
        const [line, at] = divide(segment, parts);
        const [outer, inner] = divide(line, inners);
        const start = at.mul(SEGMENT);
        return { line: { outer, inner, at, lanes: 1 }, start, end: start.add(SEGMENT).min(end) };
      };
    },
  };
}
