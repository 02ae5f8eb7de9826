// Substitution with a small triangle. Each invocation solves for one right side, which it holds in workgroup memory.

import { defineKernel } from "@samebit/core";
import { sizesOf, type LinalgDType, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "./launch.js";
import type { U32 } from "./team.js";

export const SUBSTITUTE_ORDER = 64;
/** In f64 their right sides fill the least workgroup memory that a device has. */
const INVOCATIONS = 32;

export interface Triangle {
  readonly lower: boolean;
  /** The diagonal is taken as ones, and is not read. */
  readonly unitDiagonal: boolean;
}

/** A place in each matrix of a dense stack. */
export interface Corner {
  readonly target: Stack;
  readonly row: number;
  readonly column: number;
}

/** Where the right sides are rows, the triangle is given transposed too. */
const substituteKernel = cached((dtype: LinalgDType, sides: "columns" | "rows") => {
  const arrays = { triangle: { input: dtype }, source: { input: dtype }, target: { output: dtype } };
  const places = { targetSize: "u32", stride: "u32", corner: "u32" } as const;
  const parameters = { ...arrays, ...places, order: "u32", count: "u32", lower: "u32", unit: "u32" } as const;
  return defineKernel({ name: "substitute", workgroupSize: INVOCATIONS, parameters }, (k, given) => {
    const { triangle, source, target, order, count, stride } = given;
    const [side, matrix] = [k.globalId.x, k.workgroupId.y];
    const solved = k.shared("solved", dtype, SUBSTITUTE_ORDER * INVOCATIONS);
    const slot = (turn: U32): U32 => turn.mul(INVOCATIONS).add(k.localId.x);
    // An upper triangle is walked from its last row, by a step of −1.
    const first = given.lower.eq(1).select(0, order.sub(1));
    const direction = given.lower.mul(2).sub(1);
    const [down, across] = sides === "columns" ? [order, k.u32(1)] : [k.u32(1), order];
    const placeOf = (i: U32, length: U32): U32 =>
      sides === "columns" ? i.mul(length).add(side) : side.mul(length).add(i);

    k.if(side.lt(count), () => {
      k.for(order, (turn) => {
        const i = first.add(turn.mul(direction));
        const from = matrix
          .mul(order)
          .mul(count)
          .add(placeOf(i, sides === "columns" ? count : order));
        const row = matrix.mul(order).mul(order).add(i.mul(down)).add(first.mul(across));
        const coefficient = (at: U32): ReturnType<typeof triangle.load> =>
          triangle.load(row.add(at.mul(direction.mul(across))));
        const rest = k.variable(source.load(from));
        k.for(turn, (at) =>
          rest.set(
            coefficient(at)
              .neg()
              .fma(solved.load(slot(at)), rest.get()),
          ),
        );
        k.if(given.unit.eq(0), () => rest.set(rest.get().div(coefficient(turn))));
        solved.store(slot(turn), rest.get());
        target.store(matrix.mul(given.targetSize).add(given.corner).add(placeOf(i, stride)), rest.get());
      });
    });
  });
});

function run(sides: "columns" | "rows", triangle: Stack, source: Stack, to: Corner, form: Triangle): void {
  const { target, row, column } = to;
  const [[, order], [, rows, columns], [, height, stride]] = [
    sizesOf(triangle),
    sizesOf(source),
    sizesOf(target),
  ];
  const count = sides === "columns" ? columns : rows;
  const places = { targetSize: height * stride, stride, corner: row * stride + column };
  const flags = { lower: Number(form.lower), unit: Number(form.unitDiagonal) };
  const values = { triangle, source, target, ...places, order, count, ...flags };
  launchOnStacks(substituteKernel(triangle.dtype, sides), values, Math.ceil(count / INVOCATIONS));
}

/** Writes the `x` of `triangle @ x = b`. */
export function substituteColumns(triangle: Stack, b: Stack, to: Corner, form: Triangle): void {
  run("columns", triangle, b, to, form);
}

/** Writes the `x` of `x @ upper = b`. */
export function substituteRows(upper: Stack, b: Stack, to: Corner): void {
  run("rows", upper, b, to, { lower: true, unitDiagonal: false });
}
