// Copies part of an operand, whatever its layout, into the layout that a processor core multiplies from.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { range } from "../../lists.js";
import type { OperandReader } from "./operand.js";
import { eachVector, type U32 } from "./parameters.js";
import { squareLanes, transpose } from "../../transpose.js";
import { wideReader } from "./wide-reads.js";

/** Steps along K. */
export interface Span {
  readonly start: U32;
  readonly end: U32;
}

/**
 * Gives `store` the panel that starts at `corner`, as vectors along the outer axis. Lanes past the operand's edge
 * hold copies of other elements.
 */
export function copyPanel(
  k: KernelBuilder,
  from: OperandReader,
  corner: U32,
  { panel, lanes }: { readonly panel: number; readonly lanes: Lanes },
  { start, end }: Span,
  store: (inner: U32, across: U32, values: Expr) => void,
): void {
  const copy = (first: U32, width: Lanes, count: number): void =>
    wideReader(k, from, corner.add(first), { lanes: width, count, depth: 1 }).each(
      start,
      end,
      (vectors, inner) => {
        for (const [at, vector] of vectors.entries()) store(inner, first.add(at * width), vector);
      },
    );
  const whole = (): void => copy(k.u32(0), lanes, panel / lanes);
  if (from.panel) whole();
  else if (from.alongK || from.lanes === 1) {
    const width = squareLanes(lanes);
    k.for({ end: panel, step: width }, (first) => copy(first, width, 1));
  } else {
    k.if(corner.add(panel).le(from.outerSize), whole, () => {
      k.for({ start, end }, (inner) => {
        k.for(panel, (at) =>
          store(inner, at, from.line(corner.add(at).min(from.outerSize.sub(1))).load(inner)),
        );
      });
    });
  }
}

/** Gives `store` so many rows from `first` on, as vectors along K. Rows past the operand's edge repeat the last. */
export function copyRows(
  k: KernelBuilder,
  from: OperandReader,
  first: U32,
  count: U32,
  { start, end }: Span,
  store: (i: U32, inner: U32, values: Expr) => void,
): void {
  const byRows = (top: U32, bottom: U32, left: U32): void =>
    k.for({ start: top, end: bottom }, (i) => {
      const row = first.add(i).min(from.outerSize.sub(1));
      eachVector(k, from.alongK ? from.lanes : 1, left, end, (inner, lanes) =>
        store(i, inner, from.line(row, { lanes }).load(inner)),
      );
    });
  if (from.alongK || from.lanes === 1) {
    byRows(k.u32(0), count, start);
    return;
  }

  const lanes = squareLanes(from.lanes);
  const roundedDown = (size: U32): U32 => size.sub(size.rem(lanes));
  const bottom = roundedDown(from.outerSize.sub(first).min(count));
  const right = start.add(roundedDown(end.sub(start)));
  k.for({ start, end: right, step: lanes }, (inner) => {
    k.for({ end: bottom, step: lanes }, (top) => {
      const line = from.line(first.add(top), { lanes });
      const steps = range(lanes).map((at) => line.load(inner.add(at)));
      for (const [i, values] of transpose(k, steps).entries()) store(top.add(i), inner, values);
    });
  });
  byRows(k.u32(0), bottom, right);
  byRows(bottom, count, start);
}
