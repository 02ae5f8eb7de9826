// How a processor core reads a block of an operand as vectors along its outer axis, whatever its layout.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { Operand } from "./frame.js";
import type { U32 } from "./parameters.js";

export interface WideReader {
  /**
   * The outer index of each vector's first lane. A vector that would cross the edge moves back to end on it,
   * or repeats the last element.
   */
  readonly starts: readonly U32[];
  /** Calls `use` with the vectors of every step from `start` to `end`, in order. */
  each(start: U32, end: U32, use: (vectors: readonly Expr[], inner: U32) => void): void;
}

/** By rounds of shuffles that each take two vectors, which is the form that compilers map to instructions. */
function transpose(k: KernelBuilder, rows: readonly Expr[]): readonly Expr[] {
  let vectors = rows;
  for (let bit = 1; bit < rows.length; bit *= 2) {
    const before = vectors;
    vectors = range(rows.length).map((row) => {
      const lanes = range(rows.length).map((lane) =>
        pick(before, (row & ~bit) | (lane & bit)).lane((lane & ~bit) | (row & bit)),
      );
      // The variable keeps the builder from folding all the rounds into one gather.
      return k.variable(k.vector(lanes)).get();
    });
  }
  return vectors;
}

export function wideReader(
  k: KernelBuilder,
  operand: Operand,
  corner: U32,
  { lanes, count, depth }: { readonly lanes: Lanes; readonly count: number; readonly depth: number },
): WideReader {
  const { array, alongK, panel, outerSize } = operand;
  const contiguous = operand.lanes > 1;
  const nominal = range(count).map((at) => corner.add(at * lanes));
  const movesBack = contiguous && !alongK && !panel;
  const starts = movesBack ? nominal.map((start) => start.min(outerSize.sub(lanes))) : nominal;
  const outers = (start: U32): U32[] => range(lanes).map((lane) => start.add(lane).min(outerSize.sub(1)));

  const step = (inner: U32): Expr[] =>
    starts.map((start, at) => {
      if (panel) return array.load(operand.index(corner, inner).add(at * lanes), { lanes, aligned: true });
      if (movesBack) return array.load(operand.index(start, inner), { lanes });
      return k.vector(outers(start).map((outer) => array.load(operand.index(outer, inner))));
    });
  const transposes = contiguous && alongK;
  const stride = transposes ? lanes : panel || movesBack ? depth : 1;

  return {
    starts,
    each(start, end, use) {
      const whole = end.sub(end.sub(start).rem(stride));
      k.for({ start, end: whole, step: stride }, (inner) => {
        const squares = (transposes ? starts : []).map((first) =>
          transpose(
            k,
            outers(first).map((outer) => array.load(operand.index(outer, inner), { lanes })),
          ),
        );
        for (const at of range(stride))
          use(transposes ? squares.map((square) => pick(square, at)) : step(inner.add(at)), inner.add(at));
      });
      if (stride > 1) k.for({ start: whole, end }, (inner) => use(step(inner), inner));
    },
  };
}
