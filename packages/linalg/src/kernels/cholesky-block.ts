// The Cholesky factor of a small block on the diagonal. The work is done on its transpose, a row at a time, so that
// neighbouring lanes hold neighbouring elements.

import { defineKernel, zeros } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { launchOnStacks, stepsPerLaunch } from "./launch.js";
import { SUBSTITUTE_ORDER } from "./substitute.js";
import { ceilDiv, columnsAt, share, teamOf, type Columns, type Team, type U32 } from "./team.js";

const choleskyKernel = cached((team: Team) => {
  const { dtype, lanes } = team;
  const arrays = { panel: { input: dtype }, upper: { output: dtype }, target: { output: dtype } };
  const parameters = { ...arrays, height: "u32", order: "u32", stride: "u32", corner: "u32" } as const;
  return defineKernel({ name: "cholesky block", workgroupSize: team.size, parameters }, (k, given) => {
    const { panel, upper, target, height, order, stride, corner } = given;
    const matrix = k.workgroupId.y;
    const upperAt = (row: U32): U32 => matrix.mul(order).add(row).mul(order);
    const rests = k.shared("rests", dtype, SUBSTITUTE_ORDER);

    function eachBelow(visit: (i: U32, j: U32) => void): void {
      share(k, team, 0, order, (i) => k.for(i.add(1), (j) => visit(i, j)));
    }

    function eachFrom(j: U32, visit: (held: Columns) => void): void {
      share(k, team, j.div(lanes), ceilDiv(order, lanes), (at) => visit(columnsAt(k, team, at, order)));
    }

    eachBelow((i, j) =>
      upper.store(upperAt(j).add(i), panel.load(matrix.mul(height).add(i).mul(order).add(j))),
    );
    k.barrier({ buffers: true });
    k.for(order, (j) => {
      eachFrom(j, (held) => {
        const rest = k.variable(held.load(upper, upperAt(j)));
        k.for(j, (at) =>
          rest.set(held.load(upper, upperAt(at)).fma(upper.load(upperAt(at).add(j)).neg(), rest.get())),
        );
        held.store(rests, 0, rest.get());
      });
      k.barrier({ buffers: true });
      eachFrom(j, (held) => {
        const root = rests.load(j).sqrt();
        const later = held.columns.gt(j).select(held.load(rests, 0).div(root), 0);
        held.store(upper, upperAt(j), held.columns.eq(j).select(root, later));
      });
      k.barrier({ buffers: true });
    });
    const origin = matrix.mul(stride).add(corner).mul(stride).add(corner);
    eachBelow((i, j) => target.store(origin.add(i.mul(stride)).add(j), upper.load(upperAt(j).add(i))));
  });
});

/**
 * Factors the square at the top of a panel, from its lower triangle. Writes L into the square `target`, from row
 * and column `corner`, and gives its transpose. A pivot that is not positive leaves zero or NaN on the diagonal.
 */
export function choleskyBlock(panel: Stack, target: Stack, corner: number): Stack {
  const [count, height, order] = sizesOf(panel);
  const upper = zeros(panel.runtime, [count, order, order], { dtype: panel.dtype });
  const [, stride] = sizesOf(target);
  const team = teamOf(panel, SUBSTITUTE_ORDER);
  // The whole block is one step, so this only refuses.
  stepsPerLaunch(panel, Math.ceil(order / team.size) * order * (order / 2 + 2));
  launchOnStacks(choleskyKernel(team), {
    panel,
    upper,
    target,
    height,
    order,
    stride,
    corner,
  });
  return upper;
}
