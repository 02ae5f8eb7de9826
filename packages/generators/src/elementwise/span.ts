// How a processor core covers a run of neighbouring elements with vectors.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { ElementType, Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { range } from "../lists.js";

type Word = Expr<"u32">;

export const CACHE_LINE_BYTES = 64;

export interface Vectors {
  readonly lanes: Lanes;
  /**
   * What covers the elements after the last whole vector. With `masked` every vector has a count, so one copy of
   * the code serves. With `scalar` a second copy takes them singly. With `none` there are no such elements.
   */
  readonly tail: "masked" | "scalar" | "none";
}

/** `count` is at least 1. It may be above the lanes, and without it the vector is whole. */
export type RunVector = (first: Word, lanes: Lanes, count?: Word) => void;

/** The most hides the cost of starting a workgroup. A small launch takes fewer, so that its cores finish together. */
const WORKGROUP_ELEMENTS = { least: 1024, most: 4096 };
const WORKGROUPS_PER_CORE = 4;

/** A power of two. */
export function elementsPerWorkgroup(elements: number, { computeUnits = 1 }: Capabilities): number {
  const even = 2 ** Math.floor(Math.log2(elements / (WORKGROUPS_PER_CORE * computeUnits)));
  return Math.max(WORKGROUP_ELEMENTS.least, Math.min(WORKGROUP_ELEMENTS.most, even));
}

export function canMask(types: readonly ElementType[], { maskedAccess = [] }: Capabilities): boolean {
  return types.every((type) => maskedAccess.includes(type));
}

export function vectorsKey({ lanes, tail }: Vectors): string {
  return `${lanes} ${tail}`;
}

/** `first` and the numbers after it. */
export function positionsFrom(k: KernelBuilder, first: Word, lanes: Lanes): Word {
  return k.vector(range(lanes).map((lane) => k.u32(lane))).add(first);
}

export function runSpan(
  k: KernelBuilder,
  run: RunVector,
  start: Word,
  end: Word,
  { lanes, tail }: Vectors,
): void {
  const rest = tail === "scalar" ? end.sub(end.sub(start).and(lanes - 1)) : end;
  k.for({ start, end: rest, step: lanes }, (first) =>
    run(first, lanes, tail === "masked" ? end.sub(first) : undefined),
  );
  if (tail === "scalar" && lanes > 1) k.for({ start: rest, end }, (first) => run(first, 1));
}
