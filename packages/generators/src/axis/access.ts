// How a kernel reaches the elements of lines. Offsets and strides are run-time scalars; the key holds only
// how each operand steps along the dimension that the kernel's vectors follow.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { SlotView } from "../elementwise/job.js";
import { canMask } from "../elementwise/span.js";
import { range } from "../lists.js";
import { bindView, type Binding, type View } from "../plan.js";
import { OUTER, type Dimension } from "./lines.js";

export type Word = Expr<"u32">;

/** The first of `lanes` elements. */
export interface Place {
  readonly outer: Word;
  readonly inner: Word;
  readonly at: Word;
  readonly lanes: Lanes;
  /** Every operand that `isAligned` for these lanes is aligned here. */
  readonly aligned?: boolean;
  /** Lanes past this position on the axis load it instead, and store nothing. */
  readonly last?: Word;
  /** Lanes from this one on load anything, and store nothing. It is at least 1. */
  readonly count?: Word | undefined;
  /** With it, the lanes follow `outer` whatever the kernel's direction, and those past this line repeat it. */
  readonly lastOuter?: Word;
}

export interface Address {
  readonly key: string;
  readonly scalars: readonly number[];
  /** Gives the index of one lane's element. */
  declare(k: KernelBuilder): (place: Place, lane: number) => Word;
}

export function addressOf({ offset, strides }: View, direction: Dimension): Address {
  const fixed = strides.map((stride, dimension) =>
    dimension === direction && (stride === 0 || stride === 1) ? stride : undefined,
  );
  return {
    key: String(fixed[direction] ?? "n"),
    scalars: [offset, ...strides.filter((_, dimension) => fixed[dimension] === undefined)],
    declare(k) {
      const start = k.scalar("offset", "u32");
      const steps = fixed.map((stride) => stride ?? k.scalar("stride", "u32"));
      return ({ outer, inner, at, last, count, lastOuter }, lane) =>
        [outer, inner, at].reduce((index, first, dimension) => {
          const coordinate =
            dimension === (lastOuter ? OUTER : direction)
              ? first.add(count && lane > 0 ? count.sub(1).min(lane) : lane)
              : first;
          const bound = [lastOuter, undefined, last][dimension];
          const held = bound ? coordinate.min(bound) : coordinate;
          return index.add(held.mul(steps[dimension] ?? 0));
        }, start);
    },
  };
}

export interface Access {
  /** A bool is loaded as it is stored, and narrow numbers are widened. */
  load(place: Place): Expr;
  store(place: Place, value: Expr): void;
  /** Only where the device prefetches. */
  readonly prefetch: ((place: Place) => void) | undefined;
}

export interface BoundLines {
  readonly key: string;
  readonly binding: Binding;
  readonly scalars: readonly number[];
  /** Whether vectors that start at multiples of `lanes` are aligned in memory, or are not loaded whole. */
  isAligned(lanes: Lanes): boolean;
  /** Whether a vector with a `count` is one access, for a store or else for a load. */
  isMaskable(stores: boolean): boolean;
  declare(k: KernelBuilder, role: "input" | "output"): Access;
}

export function bindLines(
  { slot, view }: SlotView,
  direction: Dimension,
  capabilities: Capabilities,
): BoundLines {
  const { binding, offset } = bindView(slot, view, capabilities);
  const address = addressOf({ ...view, offset }, direction);
  const step = view.strides[direction];
  const stepAt = ({ lastOuter }: Place): number | undefined => (lastOuter ? undefined : step);
  const masks = step === 1 && canMask([view.type], capabilities);

  function access(k: KernelBuilder, array: ArrayRef): Access {
    const index = address.declare(k);
    return {
      load(place) {
        const { lanes, aligned = false, last, count } = place;
        if (stepAt(place) === 0) return array.load(index(place, 0)).splat(lanes);
        if (stepAt(place) === 1 && !last && (masks || !count))
          return array.load(index(place, 0), { lanes, aligned, count });
        return k.vector(range(lanes).map((lane) => array.load(index(place, lane))));
      },
      store(place, value) {
        const { last, count, ...whole } = place;
        const { at, lanes, aligned = false } = whole;
        const storeLane = (lane: number): void => array.store(index(whole, lane), value.lane(lane));
        if (last) for (const lane of range(lanes)) k.if(at.add(lane).le(last), () => storeLane(lane));
        else if (stepAt(place) === 1) array.store(index(whole, 0), value, { aligned, count });
        else if (count) for (const lane of range(lanes)) k.if(count.gt(lane), () => storeLane(lane));
        else range(lanes).forEach(storeLane);
      },
      prefetch: capabilities.prefetches
        ? (place) => k.emitter.prefetch(array.array, index(place, 0).value)
        : undefined,
    };
  }

  return {
    key: `${view.type}/${address.key}`,
    binding,
    scalars: address.scalars,
    isAligned: (lanes) =>
      step !== 1 ||
      [offset, ...view.strides.filter((_, at) => at !== direction && view.shape[at] !== 1)].every(
        (word) => word % lanes === 0,
      ),
    isMaskable: (stores) => masks || (step === 0 && !stores),
    declare: (k, role) => access(k, k[role](role, view.type)),
  };
}
