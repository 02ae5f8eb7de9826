// How a processor core reads a block of an operand as vectors along its outer axis, whatever its layout.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { Line, OperandReader } from "./operand.js";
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
  operand: OperandReader,
  corner: U32,
  { lanes, count, depth }: { readonly lanes: Lanes; readonly count: number; readonly depth: number },
): WideReader {
  const { alongK, panel, outerSize } = operand;
  const contiguous = operand.lanes > 1;
  const nominal = range(count).map((at) => corner.add(at * lanes));
  const movesBack = contiguous && !alongK && !panel;
  const starts = movesBack ? nominal.map((start) => start.min(outerSize.sub(lanes))) : nominal;
  const linesFrom = (start: U32, width: Lanes): Line[] =>
    range(lanes).map((lane) => operand.line(start.add(lane).min(outerSize.sub(1)), { lanes: width }));

  const readers = starts.map((start, at): ((inner: U32) => Expr) => {
    if (panel) return (inner) => operand.line(corner, { lanes, aligned: true }).load(inner, at * lanes);
    const lines = movesBack ? [operand.line(start, { lanes })] : linesFrom(start, 1);
    return (inner) =>
      movesBack ? pick(lines, 0).load(inner) : k.vector(lines.map((line) => line.load(inner)));
  });
  const step = (inner: U32): Expr[] => readers.map((read) => read(inner));
  const transposes = contiguous && alongK;
  const stride = transposes ? lanes : panel || movesBack ? depth : 1;

  return {
    starts,
    each(start, end, use) {
      const whole = end.sub(end.sub(start).rem(stride));
      const sides = (transposes ? starts : []).map((first) => linesFrom(first, lanes));
      k.for({ start, end: whole, step: stride }, (inner) => {
        const squares = sides.map((lines) =>
          transpose(
            k,
            lines.map((line) => line.load(inner)),
          ),
        );
        for (const at of range(stride))
          use(transposes ? squares.map((square) => pick(square, at)) : step(inner.add(at)), inner.add(at));
      });
      if (stride > 1) k.for({ start: whole, end }, (inner) => use(step(inner), inner));
    },
  };
}
