// The second half of a merge: the roots of the secular equation ρ + Σ z²/(pole − λ) = 0, and the vectors that they give.
// For singular values, the poles and roots are squared. One invocation serves each root.
//
// A root is kept as an offset from its nearer pole, so that its distance from every pole is known to full relative
// precision. The vectors use the z for which the computed roots are exact, and so are orthogonal (Gu and Eisenstat, 1994).

import { defineKernel } from "@samebit/core";
import type { LinalgDType } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import type { Real, U32 } from "../kernels/team.js";
import { EPSILON, LEAST_NORMAL, powerOfTwo } from "../scaling.js";
import { findColumn, levelParameters, termsOf, TREE_LANES } from "./tree.js";

/** Bisecting the exponent takes at most ten, so no input is known to need twenty. */
export const MAX_ITERATIONS = 30;
/** After these, a step that is still long gives way to bisection. */
const TRUSTED_ITERATIONS = 4;
/** Convergence is cubic, so after a relative step this short the error is below one rounding. */
const LAST_STEP = { f32: powerOfTwo(-10), f64: powerOfTwo(-20) };

/** `a − b`, or `a² − b²` for singular values. */
const distance = (isSingular: U32, a: Real, b: Real): Real =>
  a.sub(b).mul(isSingular.ne(0).select(a.add(b), 1));

/**
 * Each iteration fits a constant and the two poles beside the root to the function's value and first two derivatives,
 * and moves to the root of that fit (Gragg's method). The sums are of r = offset / (pole − λ), which lies within ±1, so
 * that none overflows.
 */
export const rootsKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralRoots",
      workgroupSize: TREE_LANES,
      parameters: { ...levelParameters(type), unconverged: { output: "u32" }, iterations: "u32" },
    },
    (k, level) => {
      const { isSingular, unconverged } = level;
      const { node, column: root } = findColumn(k, level);
      const [poles, zs] = [node.real("pole"), node.real("z")];
      const count = termsOf(k, node);
      k.if(root.lt(count), () => {
        const zero = k.constant(type, 0);
        const rho = node.real("rho").load(0);
        const isLast = root.add(1).eq(count);
        const [below, above] = [poles.load(root), poles.load(root.add(1).min(count.sub(1)))];
        const gap = distance(isSingular, above, below);
        const noise = count
          .add(8)
          .cast(type)
          .mul(EPSILON[type] / 2);
        const origin = k.variable(below);
        const offset = k.variable(isLast.select(node.real("reach").load(0), gap.mul(0.5)));
        const [least, most] = [k.variable(zero.add(LEAST_NORMAL[type])), k.variable(offset.get())];
        const isDone = k.variable(k.u32(0));

        k.for(level.iterations, (iteration) => {
          const [from, tried] = [origin.get(), offset.get()];
          const farRatio = isLast.select(0, tried.abs().div(gap.sub(tried.abs())));
          const [sum, size] = [k.variable(rho.mul(tried)), k.variable(rho.mul(tried).abs())];
          const [nearSum, farSum] = [k.variable(zero), k.variable(zero)];
          k.for(count, (term) => {
            const z = zs.load(term);
            const r = tried.div(distance(isSingular, poles.load(term), from).sub(tried));
            const part = z.mul(z).mul(r);
            const slope = part.mul(r);
            sum.set(sum.get().add(part));
            size.set(size.get().add(r.lt(0).select(part.neg(), part)));
            nearSum.set(slope.fma(farRatio.sub(r), nearSum.get()));
            farSum.set(slope.fma(r.add(1), farSum.get()));
          });

          // The first trial is midway. If the root lies beyond, the same sums serve for the pole on that side.
          const turns = iteration.eq(0).and(isLast.not()).and(sum.get().lt(0));
          origin.set(turns.select(above, from));
          const value = turns.select(sum.get().neg(), sum.get());
          const nearWeight = turns.select(farSum.get(), nearSum.get());
          const span = farRatio.add(1);
          const [near, far] = [nearWeight.div(span), turns.select(nearSum.get(), farSum.get()).div(span)];
          const length = tried.abs();
          least.set(value.lt(0).select(length, least.get()));
          most.set(value.lt(0).select(most.get(), length));

          // The fit's root is `factor` times the offset, where a·factor² + b·factor = nearWeight.
          const a = far.sub(farRatio.mul(value.add(near)));
          const b = value.add(near).mul(span).add(near.mul(farRatio)).sub(far);
          const radical = b.mul(b).add(a.mul(nearWeight).mul(4)).max(0).sqrt();
          const factor = b.lt(0).select(radical.sub(b).div(a.mul(2)), nearWeight.mul(2).div(b.add(radical)));
          // This is factor − 1, without the cancellation.
          const step = value.mul(-2).div(b.add(a.mul(2)).add(radical));
          const isShort = factor.gt(0.75).and(factor.lt(1.25));
          const fitted = isShort.select(length.fma(step, length), length.mul(factor));

          const [low, high] = [least.get(), most.get()];
          const isRoot = value.abs().le(size.get().mul(noise));
          const isTrusted = iteration
            .lt(TRUSTED_ITERATIONS)
            .or(high.le(low.mul(2)))
            .or(isRoot);
          const isTaken = isShort.or(isTrusted.and(fitted.gt(low)).and(fitted.lt(high)));
          const next = isTaken.select(fitted, isRoot.select(length, low.sqrt().mul(high.sqrt())));
          offset.set(turns.or(tried.lt(0)).select(next.neg(), next));
          k.if(isRoot.or(isShort.and(step.abs().le(LAST_STEP[type]))), () => {
            isDone.set(1);
            k.break();
          });
        });

        k.if(isDone.get().eq(0), () => void unconverged.atomic("or", node.matrix, 1));
        const [from, found] = [origin.get(), offset.get()];
        node.real("origin").store(root, from);
        node.real("offset").store(root, found);
        const singular = from.fma(from, found).abs().sqrt();
        const shrunk = singular.mul(root.eq(0).select(node.real("shrink").load(0), 1));
        const value = isSingular.ne(0).select(shrunk, from.add(found));
        node.real("value").store(root, value.mul(node.real("unit").load(0)));
      });
    },
  ),
);

/** Löwner's formula, with each root over its own pole, so that the running product stays in range. */
export const exactZKernel = cached((type: LinalgDType) =>
  defineKernel(
    { name: "spectralExactZ", workgroupSize: TREE_LANES, parameters: levelParameters(type) },
    (k, level) => {
      const { isSingular } = level;
      const { node, column: term } = findColumn(k, level);
      const [poles, origins, offsets] = [node.real("pole"), node.real("origin"), node.real("offset")];
      const count = termsOf(k, node);
      k.if(term.lt(count), () => {
        const pole = poles.load(term);
        const product = k.variable(k.constant(type, 1));
        k.for(count, (root) => {
          const toRoot = offsets.load(root).sub(distance(isSingular, pole, origins.load(root)));
          const toPole = root.eq(term).select(1, distance(isSingular, poles.load(root), pole));
          product.set(product.get().mul(toRoot.div(toPole)));
        });
        const size = product.get().sqrt();
        node.real("exactZ").store(term, node.real("z").load(term).lt(0).select(size.neg(), size));
      });
    },
  ),
);

/**
 * Gives each column of the matrix that takes the children's vectors to the node's, by undoing the deflation's steps.
 * The next merge needs only the right vectors' first and last rows, so those are kept even where it is not stored.
 */
export const mixingKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralMixing",
      workgroupSize: TREE_LANES,
      parameters: { ...levelParameters(type), mixing: { output: type }, isStored: "u32", isLeft: "u32" },
    },
    (k, level) => {
      const { isSingular, depth, mixing, isStored } = level;
      const { node, column } = findColumn(k, level);
      const [poles, exactZ, finished] = [node.real("pole"), node.real("exactZ"), node.index("finished")];
      k.if(column.lt(node.size), () => {
        const zero = k.constant(type, 0);
        const [count, isLeft] = [node.index("terms").load(0), level.isLeft.ne(0)];
        const isRoot = column.lt(count);
        // A deflated column has no root, and takes one that is harmless.
        const origin = isRoot.select(node.real("origin").load(column), 4);
        const offset = isRoot.select(node.real("offset").load(column), 1);
        // Without this factor, the squares of a small singular value's left vector could underflow.
        const leftScale = zero.add(1).div(isLeft.select(origin.fma(origin, offset), 1).sqrt());

        function element(term: U32): Real {
          const pole = poles.load(term);
          const right = exactZ.load(term).mul(offset.div(distance(isSingular, pole, origin).sub(offset)));
          return isLeft.select(term.eq(0).select(offset.neg(), pole.mul(right)).mul(leftScale), right);
        }

        const squares = k.variable(zero);
        k.for(count, (term) => {
          const one = element(term);
          squares.set(one.fma(one, squares.get()));
        });
        const norm = isRoot.select(squares.get(), 1).sqrt();

        function shareOf(step: U32): Real {
          const other = finished.load(step);
          const share = k.variable(other.eq(column).select(1, zero));
          k.if(other.lt(count), () => share.set(isRoot.select(element(other).div(norm), 0)));
          return share.get();
        }

        const held = k.variable(shareOf(k.u32(0)));
        const [first, last] = [k.variable(zero), k.variable(zero)];
        const top = node.matrix.shl(depth).add(node.number).mul(node.half).mul(2);
        function emit(step: U32, entry: Real): void {
          first.set(entry.fma(node.real("stepFirst").load(step), first.get()));
          last.set(entry.fma(node.real("stepLast").load(step), last.get()));
          const row = top.add(node.index("order").load(step));
          k.if(isStored.ne(0), () => mixing.store(row.mul(node.capacity).add(column), entry));
        }
        k.for({ start: 1, end: node.size }, (back) => {
          const step = node.size.sub(back);
          const isSkipped = isLeft.and(node.index("isOneSided").load(step).ne(0));
          const cosine = isSkipped.select(0, node.real("cosine").load(step));
          const sine = isSkipped.select(1, node.real("sine").load(step));
          const [share, carried] = [shareOf(step), held.get()];
          emit(step, carried.fma(cosine, share.mul(sine)));
          held.set(carried.fma(sine, share.mul(cosine).neg()));
        });
        emit(k.u32(0), held.get());
        k.if(isLeft.not(), () => {
          node.real("first").store(column, first.get());
          node.real("last").store(column, last.get());
        });
      });
    },
  ),
);
