// Gaussian elimination of a narrow panel with partial pivoting, in place, by one workgroup.

import { defineKernel, type Tensor } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { blocksOf } from "../parts.js";
import { launchOnStacks, stepsPerLaunch } from "./launch.js";
import { eachStrip, RUN_ROWS, share, teamOf, type Real, type Team, type U32 } from "./team.js";

export const ELIMINATE_COLUMNS = 32;

const eliminateKernel = cached((team: Team) => {
  const { dtype } = team;
  const arrays = { panel: { output: dtype }, pivots: { output: "u32" } } as const;
  const sizes = { rows: "u32", width: "u32", pivotCount: "u32", first: "u32" } as const;
  const parameters = { ...arrays, ...sizes, from: "u32", to: "u32" } as const;
  return defineKernel({ name: "eliminate", workgroupSize: team.size, parameters }, (k, given) => {
    const { panel, pivots, rows, width, from } = given;
    const [mine, matrix] = [k.localId.x, k.workgroupId.y];
    const rowAt = (i: U32): U32 => matrix.mul(rows).add(i).mul(width);
    const magnitudes = k.shared("magnitudes", dtype, team.size);
    const places = k.shared("places", "u32", team.size);
    const pivotRow = k.shared("pivot row", dtype, ELIMINATE_COLUMNS);
    const [largest, place] = [k.variable(k.constant(dtype, -1)), k.variable(from)];

    function consider(magnitude: Real, i: U32, wins = magnitude.gt(largest.get())): void {
      k.if(wins, () => {
        largest.set(magnitude);
        place.set(i);
      });
    }

    /** Of equal magnitudes the first wins, however the rows were shared. */
    function agreeOnPivot(j: U32): U32 {
      magnitudes.store(mine, largest.get());
      places.store(mine, place.get());
      k.barrier({ buffers: true });
      k.for(rows.sub(j).min(team.size), (other) => {
        const [magnitude, i] = [magnitudes.load(other), places.load(other)];
        consider(
          magnitude,
          i,
          magnitude.gt(largest.get()).or(magnitude.eq(largest.get()).and(i.lt(place.get()))),
        );
      });
      return place.get();
    }

    function swap(j: U32, pivot: U32): void {
      k.if(mine.eq(0), () =>
        pivots.store(matrix.mul(given.pivotCount).add(given.first).add(j), pivot.sub(j)),
      );
      share(k, team, 0, width, (column) => {
        const [upper, lower] = [rowAt(j).add(column), rowAt(pivot).add(column)];
        const [displaced, chosen] = [panel.load(upper), panel.load(lower)];
        panel.store(lower, displaced);
        panel.store(upper, chosen);
        pivotRow.store(column, chosen);
      });
    }

    /** Divides column `j` by its pivot, and updates the next one, in which it looks for the next pivot. */
    function divideColumn(j: U32): void {
      const [next, pivot] = [j.add(1), pivotRow.load(j)];
      const divisor = pivot.eq(0).select(1, pivot);
      const factor = pivotRow.load(next.min(width.sub(1))).neg();
      largest.set(-1);
      place.set(next);
      share(k, team, next, rows, (i) => {
        const at = rowAt(i).add(j);
        const multiplier = panel.load(at).div(divisor);
        panel.store(at, multiplier);
        k.if(next.lt(width), () => {
          const updated = multiplier.fma(factor, panel.load(at.add(1)));
          panel.store(at.add(1), updated);
          consider(updated.abs(), i);
        });
      });
    }

    function updateRest(j: U32): void {
      const [start, firstChanged] = [j.add(1), j.add(2)];
      eachStrip(k, team, { origin: start, start, end: rows, width }, (strip) => {
        k.if(firstChanged.lt(strip.column.add(team.lanes).min(width)), () => {
          const [factors, changes] = [strip.load(pivotRow, 0).neg(), strip.columns.ge(firstChanged)];
          k.for({ start: strip.start, end: strip.end }, (i) => {
            const before = strip.load(panel, rowAt(i));
            strip.store(
              panel,
              rowAt(i),
              changes.select(factors.fma(panel.load(rowAt(i).add(j)), before), before),
            );
          });
        });
      });
    }

    share(k, team, from, rows, (i) => consider(panel.load(rowAt(i).add(from)).abs(), i));
    k.for({ start: from, end: given.to }, (j) => {
      swap(j, agreeOnPivot(j));
      k.barrier({ buffers: true });
      divideColumn(j);
      k.barrier({ buffers: true });
      updateRest(j);
      k.barrier({ buffers: true });
    });
  });
});

/** `pivots` is `[matrices, steps]`. From `first` on, it gets how far below its own row each step found its pivot. */
export function eliminate(panel: Stack, pivots: Tensor<"u32">, first: number): void {
  const [, rows, width] = sizesOf(panel);
  const team = teamOf(panel);
  const turns = (rows * (2 + width)) / team.size + 4 * RUN_ROWS;
  const values = { panel, pivots, rows, width, pivotCount: pivots.shape[1] ?? 0, first };
  for (const [from, to] of blocksOf(Math.min(rows, width), stepsPerLaunch(panel, turns)))
    launchOnStacks(eliminateKernel(team), { ...values, from, to });
}
