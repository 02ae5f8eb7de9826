// Householder QR of a narrow panel, in place. Step `s` reflects column `s − 1`, and in the same pass over the rows
// sums the products of column `s` with every column. Those sums are all that the next step needs: the norm, the
// update of the later columns, and the column of T.
//
// A workgroup has one chunk of rows. Where there is only one, all the steps run in one launch.

import { defineKernel, zeros, type KernelBuilder } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { blocksOf } from "../parts.js";
import { powerOfTwo } from "../scaling.js";
import { launchOnStacks, stepsPerLaunch } from "./launch.js";
import { ceilDiv, eachStrip, RUN_ROWS, share, teamOf, type Real, type Team, type U32 } from "./team.js";

export const REFLECT_COLUMNS = 32;
const CHUNK_RUNS = 32;
const CHUNK_ROWS = CHUNK_RUNS * RUN_ROWS;

/**
 * The sums are taken times 2^`boost`, so that the squares of small elements do not underflow. A sum of squares
 * below 2^`least` has lost digits even so, and counts as zero.
 */
const EXPONENTS = { f64: { boost: 960, least: -960 }, f32: { boost: 80, least: -100 } } as const;

/** `I − tau·v·vᵀ` takes `[alpha, x]` to `[beta, 0]`, with `v = [1, x·scale]`. */
function reflector(k: KernelBuilder, alpha: Real, squares: Real): Record<"beta" | "tau" | "scale", Real> {
  const { boost, least } = EXPONENTS[alpha.type];
  const norm = alpha
    .mul(powerOfTwo(boost))
    .fma(alpha, squares)
    .sqrt()
    .mul(powerOfTwo(-boost / 2));
  const beta = alpha.lt(0).select(norm, norm.neg());
  const gap = alpha.sub(beta);
  const isIdentity = squares.lt(powerOfTwo(least));
  return {
    beta: isIdentity.select(alpha, beta),
    tau: isIdentity.select(0, gap.div(beta).neg()),
    scale: isIdentity.select(0, k.constant(alpha.type, 1).div(gap)),
  };
}

const reflectKernel = cached((team: Team) => {
  const { dtype } = team;
  const array = { output: dtype };
  const sizes = { height: "u32", width: "u32", corner: "u32", order: "u32", rWidth: "u32" } as const;
  const parameters = {
    panel: array,
    t: array,
    r: array,
    sums: array,
    ...sizes,
    from: "u32",
    to: "u32",
  } as const;
  return defineKernel({ name: "reflect", workgroupSize: team.size, parameters }, (k, given) => {
    const { panel, t, r, sums, height, width, corner, order, rWidth } = given;
    const { boost } = EXPONENTS[dtype];
    const { x: chunk, y: matrix } = k.workgroupId;
    const rows = height.sub(corner);
    const chunks = ceilDiv(rows, CHUNK_ROWS);
    const origin = chunk.mul(CHUNK_ROWS);
    const end = origin.add(CHUNK_ROWS).min(rows);
    const rowAt = (i: U32): U32 => matrix.mul(height).add(corner).add(i).mul(width);
    const cornerOf = (stride: U32, i: U32): U32 =>
      matrix.mul(order).add(corner).add(i).mul(stride).add(corner);
    /** Steps alternate between two sets, each with a row for each chunk, and then the row of the diagonal. */
    const sumsAt = (step: U32, row: U32): U32 =>
      matrix.mul(2).add(step.and(1)).mul(chunks.add(1)).add(row).mul(width);

    const totals = k.shared("totals", dtype, REFLECT_COLUMNS);
    const weights = k.shared("weights", dtype, REFLECT_COLUMNS);
    const runSums = k.shared("runs", dtype, CHUNK_RUNS * REFLECT_COLUMNS);
    const scale = k.variable(k.constant(dtype, 0));

    function addUp(count: U32, term: (at: U32) => Real): Real {
      const total = k.variable(k.constant(dtype, 0));
      k.for(count, (at) => total.set(total.get().add(term(at))));
      return total.get();
    }

    /** Finds the reflector, and with it row `j` of R and of V. */
    function findReflector(j: U32): void {
      const topAt = (column: U32): Real => sums.load(sumsAt(j, chunks).add(column));
      const { beta, tau, scale: found } = reflector(k, topAt(j), totals.load(j));
      scale.set(found);
      share(k, team, 0, width, (column) => {
        const top = topAt(column);
        const weight = totals.load(column).mul(found).fma(powerOfTwo(-boost), top).mul(tau);
        weights.store(column, weight);
        k.if(chunk.eq(0).and(column.ge(j)), () => {
          const isDiagonal = column.eq(j);
          r.store(cornerOf(rWidth, j).add(column), isDiagonal.select(beta, top.sub(weight)));
          panel.store(rowAt(j).add(column), isDiagonal.cast(dtype));
          k.if(isDiagonal, () => t.store(cornerOf(order, j).add(j), tau));
        });
      });
    }

    function extendT(j: U32): void {
      share(k, team, 0, chunk.eq(0).select(j, 0), (i) => {
        const [row, sum] = [cornerOf(order, i), k.variable(k.constant(dtype, 0))];
        k.for({ start: i, end: j }, (at) => sum.set(t.load(row.add(at)).fma(weights.load(at), sum.get())));
        t.store(row.add(j), sum.get().neg());
      });
    }

    /** Turns column `j` into `v`, and reflects the next one, which the sums need first. */
    function finishColumn(j: U32): void {
      const next = j.add(1);
      const weight = weights.load(next.min(width.sub(1))).neg();
      share(k, team, origin.max(next), end, (i) => {
        const at = rowAt(i).add(j);
        const v = panel.load(at).mul(scale.get());
        panel.store(at, v);
        k.if(next.lt(width), () => panel.store(at.add(1), v.fma(weight, panel.load(at.add(1)))));
      });
    }

    function reflectAndSum(step: U32): void {
      const firstChanged = step.eq(0).select(width, step.add(1));
      eachStrip(k, team, { origin, start: step, end, width }, (strip) => {
        const sum = k.variable(k.constant(dtype, 0).splat(team.lanes));
        function add(i: U32, values: Real): void {
          const x = panel.load(rowAt(i).add(step)).mul(powerOfTwo(boost));
          sum.set(values.fma(x, sum.get()));
        }
        function reflect(): void {
          const [weight, changes] = [strip.load(weights, 0).neg(), strip.columns.ge(firstChanged)];
          k.for({ start: strip.start, end: strip.end }, (i) => {
            const before = strip.load(panel, rowAt(i));
            const v = panel.load(rowAt(i).add(step).sub(1));
            const after = changes.select(weight.fma(v, before), before);
            k.if(i.gt(step), () => add(i, after));
            strip.store(panel, rowAt(i), after);
          });
        }
        k.if(firstChanged.lt(strip.column.add(team.lanes).min(width)), reflect, () =>
          k.for({ start: strip.start.max(step.add(1)), end: strip.end }, (i) =>
            add(i, strip.load(panel, rowAt(i))),
          ),
        );
        strip.store(runSums, strip.run.mul(REFLECT_COLUMNS), sum.get());
      });
    }

    function storeSums(step: U32): void {
      share(k, team, 0, width, (column) => {
        const runs = ceilDiv(end.sub(origin), RUN_ROWS);
        const total = addUp(runs, (run) => runSums.load(run.mul(REFLECT_COLUMNS).add(column)));
        sums.store(sumsAt(step, chunk).add(column), total);
        k.if(chunk.eq(0), () =>
          sums.store(sumsAt(step, chunks).add(column), panel.load(rowAt(step).add(column))),
        );
      });
    }

    k.for({ start: given.from, end: given.to }, (step) => {
      const j = step.sub(1);
      const [reflects, continues] = [step.gt(0), step.lt(rows.min(width))];
      share(k, team, 0, reflects.select(width, 0), (column) =>
        totals.store(
          column,
          addUp(chunks, (at) => sums.load(sumsAt(j, at).add(column))),
        ),
      );
      k.barrier({ buffers: true });
      k.if(reflects, () => findReflector(j));
      k.barrier({ buffers: true });
      k.if(reflects, () => {
        extendT(j);
        finishColumn(j);
      });
      k.barrier({ buffers: true });
      k.if(continues, () => reflectAndSum(step));
      k.barrier({ buffers: true });
      k.if(continues, () => storeSums(step));
    });
  });
});

/**
 * Factors the panel's rows from `corner` on, which become the reflectors' vectors. The upper triangles of T and R go
 * to `t` and `r`, from row and column `corner`.
 */
export function reflect(panel: Stack, t: Stack, r: Stack, corner: number): void {
  const [count, height, width] = sizesOf(panel);
  const [, order, rWidth] = sizesOf(r);
  const steps = Math.min(height - corner, width) + 1;
  const chunks = Math.ceil((height - corner) / CHUNK_ROWS);
  using sums = zeros(panel.runtime, [count, 2, chunks + 1, width], { dtype: panel.dtype });
  const values = { panel, t, r, sums, height, width, corner, order, rWidth };
  const team = teamOf(panel);
  const turns = (Math.min(height, CHUNK_ROWS) * (1 + 2 * width)) / team.size + 4 * RUN_ROWS;
  for (const [from, to] of blocksOf(steps, Math.min(chunks > 1 ? 1 : steps, stepsPerLaunch(panel, turns))))
    launchOnStacks(reflectKernel(team), { ...values, from, to }, chunks);
}
