// Substitution with a small triangle. Each lane solves for one right side, which it holds in workgroup memory.

import { defineKernel } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks } from "./launch.js";
import { teamOf, type Real, type Team, type U32 } from "./team.js";

export const SUBSTITUTE_ORDER = 64;
/** In f64 their right sides fill the least workgroup memory that a device has. */
const MAX_INVOCATIONS = 32;

type Sides = "columns" | "rows";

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
const substituteKernel = cached(({ dtype, size, lanes }: Team, sides: Sides) => {
  const arrays = { triangle: { input: dtype }, source: { input: dtype }, target: { output: dtype } };
  const places = { targetSize: "u32", stride: "u32", corner: "u32" } as const;
  const parameters = { ...arrays, ...places, order: "u32", count: "u32", lower: "u32", unit: "u32" } as const;
  return defineKernel({ name: "substitute", workgroupSize: size, parameters }, (k, given) => {
    const { triangle, source, target, order, count, stride } = given;
    const [side, matrix] = [k.globalId.x.mul(lanes), k.workgroupId.y];
    const [from, to] = [matrix.mul(order).mul(count), matrix.mul(given.targetSize).add(given.corner)];
    const held = lanes > 1 ? count.sub(side) : undefined;
    const solved = k.shared("solved", dtype, SUBSTITUTE_ORDER * size * lanes);
    const slot = (i: U32): U32 => i.mul(size).add(k.localId.x).mul(lanes);

    function load(): void {
      if (sides === "columns")
        k.for(order, (i) =>
          solved.store(slot(i), source.load(from.add(i.mul(count)).add(side), { lanes, count: held })),
        );
      else {
        if (held)
          k.if(held.lt(lanes), () =>
            k.for(order, (i) => solved.store(slot(i), k.constant(dtype, 0).splat(lanes))),
          );
        k.for(count.sub(side).min(lanes), (lane) => {
          const row = from.add(side.add(lane).mul(order));
          k.for(order, (i) => solved.store(slot(i).add(lane), source.load(row.add(i))));
        });
      }
    }

    function solve(): void {
      // An upper triangle is walked from its last row, by a step of −1.
      const first = given.lower.eq(1).select(0, order.sub(1));
      const direction = given.lower.mul(2).sub(1);
      const rowOf = (turn: U32): U32 => first.add(turn.mul(direction));
      const [down, across] = sides === "columns" ? [order, k.u32(1)] : [k.u32(1), order];
      k.for(order, (turn) => {
        const i = rowOf(turn);
        const row = matrix.mul(order).mul(order).add(i.mul(down));
        const coefficient = (j: U32): Real => triangle.load(row.add(j.mul(across)));
        const rest = k.variable(solved.load(slot(i), { lanes }));
        k.for(turn, (earlier) => {
          const j = rowOf(earlier);
          rest.set(solved.load(slot(j), { lanes }).fma(coefficient(j).neg(), rest.get()));
        });
        k.if(given.unit.eq(0), () => rest.set(rest.get().div(coefficient(i))));
        solved.store(slot(i), rest.get());
      });
    }

    function store(): void {
      if (sides === "columns")
        k.for(order, (i) =>
          target.store(to.add(i.mul(stride)).add(side), solved.load(slot(i), { lanes }), { count: held }),
        );
      else
        k.for(count.sub(side).min(lanes), (lane) => {
          const row = to.add(side.add(lane).mul(stride));
          k.for(order, (i) => target.store(row.add(i), solved.load(slot(i).add(lane))));
        });
    }

    k.if(side.lt(count), () => {
      load();
      solve();
      store();
    });
  });
});

function run(sides: Sides, triangle: Stack, source: Stack, to: Corner, form: Triangle): void {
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
  const team = teamOf(triangle, MAX_INVOCATIONS);
  launchOnStacks(substituteKernel(team, sides), values, Math.ceil(count / (team.size * team.lanes)));
}

/** Writes the `x` of `triangle @ x = b`. */
export function substituteColumns(triangle: Stack, b: Stack, to: Corner, form: Triangle): void {
  run("columns", triangle, b, to, form);
}

/** Writes the `x` of `x @ upper = b`. */
export function substituteRows(upper: Stack, b: Stack, to: Corner): void {
  run("rows", upper, b, to, { lower: true, unitDiagonal: false });
}
