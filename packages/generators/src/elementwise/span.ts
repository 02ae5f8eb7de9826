// How a processor core covers a run of neighbouring elements with vectors.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { ElementType, Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { range } from "../lists.js";

type Word = Expr<"u32">;

export interface Vectors {
  readonly lanes: Lanes;
  /** The last vector is cut short by a count, so one copy of the code covers every element. */
  readonly masked: boolean;
}

/** `count` is at least 1. It may be above the lanes, and without it the vector is whole. */
export type RunVector = (first: Word, lanes: Lanes, count?: Word) => void;

export function canMask(types: readonly ElementType[], { maskedAccess = [] }: Capabilities): boolean {
  return types.every((type) => maskedAccess.includes(type));
}

export function vectorsKey({ lanes, masked }: Vectors): string {
  return `${lanes}${masked ? " masked" : ""}`;
}

/** `first` and the numbers after it. */
export function positionsFrom(k: KernelBuilder, first: Word, lanes: Lanes): Word {
  return k.vector(range(lanes).map((lane) => k.u32(lane))).add(first);
}

/** Without masks, the elements after the last whole vector go singly. */
export function runSpan(
  k: KernelBuilder,
  run: RunVector,
  start: Word,
  end: Word,
  { lanes, masked }: Vectors,
): void {
  if (masked) {
    k.for({ start, end, step: lanes }, (first) => run(first, lanes, end.sub(first)));
    return;
  }
  const tail = end.sub(end.sub(start).and(lanes - 1));
  k.for({ start, end: tail, step: lanes }, (first) => run(first, lanes));
  if (lanes > 1) k.for({ start: tail, end }, (first) => run(first, 1));
}
