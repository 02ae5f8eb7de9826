// The first half of a merge. Two solved children, and the entries that join them, make a diagonal matrix with a change of
// rank one. Its columns are sorted, and those that the change hardly moves are set aside.

import { defineKernel, type Expr } from "@samebit/core";
import type { LinalgDType } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import type { Real, U32 } from "../kernels/team.js";
import { EPSILON, unitOf } from "../scaling.js";
import { findColumn, findNode, levelParameters, NULL_MARK, TREE_LANES } from "./tree.js";

/** Solves the nodes of one column. `bands` holds the diagonal's and the next diagonal's entries in turn. */
export const leavesKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralLeaves",
      workgroupSize: TREE_LANES,
      parameters: { ...levelParameters(type), bands: { input: type } },
    },
    (k, level) => {
      const { bands, n, isSingular } = level;
      const { node: root, column } = findColumn(k, level);
      k.if(column.lt(n), () => {
        const at = root.matrix.mul(n).add(column).mul(2);
        const diagonal = bands.load(at);
        const before = column.gt(0).select(bands.load(at.max(1).sub(1)).abs(), 0);
        const torn = diagonal.sub(before).sub(bands.load(at.add(1)).abs());
        const singular = column.add(1).eq(n).select(diagonal, NULL_MARK);
        root.real("value").store(column, isSingular.ne(0).select(singular, torn));
        root.real("first").store(column, 1);
        root.real("last").store(column, 1);
      });
    },
  ),
);

/** A stable sort of each node's columns: each counts those that come before it. */
export const orderKernel = cached((type: LinalgDType) =>
  defineKernel(
    { name: "spectralOrder", workgroupSize: TREE_LANES, parameters: levelParameters(type) },
    (k, level) => {
      const { node, column } = findColumn(k, level);
      const [values, order] = [node.real("value"), node.index("order")];
      k.if(column.lt(node.size), () => {
        const value = values.load(column);
        const rank = k.variable(k.u32(0));
        k.for(node.size, (other) => {
          const rival = values.load(other);
          const isBefore = rival.lt(value).or(rival.eq(value).and(other.lt(column)));
          rank.set(rank.get().add(isBefore.cast("u32")));
        });
        order.store(rank.get(), column);
        node.real("sorted").store(rank.get(), value);
      });
    },
  ),
);

/**
 * One invocation walks a node's columns by rising value, and holds one of them. At each step a rotation of the held
 * column and the next finishes one of the two: as a term of the secular equation, numbered from the node's start, or
 * as a deflated column, numbered from its end.
 *
 * A bidiagonal node first holds its left child's null column, whose row is the one that joins the children. That
 * column always gives a term, and rotations into it turn only the right vectors.
 */
export const deflateKernel = cached((type: LinalgDType, workgroupSize: number) =>
  defineKernel(
    {
      name: "spectralDeflate",
      workgroupSize,
      parameters: { ...levelParameters(type), bands: { input: type } },
    },
    (k, level) => {
      const { bands, n, depth } = level;
      const node = findNode(k, level, k.globalId.x);
      const tolerance = 2 * EPSILON[type];
      const zero = k.constant(type, 0);
      k.if(node.number.shr(depth).eq(0).and(node.size.gt(0)), () => {
        const { size, half } = node;
        const [values, order] = [node.real("value"), node.index("order")];
        const [isSingular, isMerge] = [level.isSingular.ne(0), size.gt(half)];
        const joint = node.matrix.mul(n).add(node.start).add(half.min(size)).sub(1).mul(2);
        const beside = isMerge.select(bands.load(joint.add(1)), 0);
        const toLeft = isSingular.and(isMerge).select(bands.load(joint), beside.abs());
        const isMark = (value: Real): Expr<"bool"> => isSingular.and(value.eq(NULL_MARK));

        const sorted = node.real("sorted");
        const sizes = [sorted.load(0), sorted.load(size.sub(1))].map((end) =>
          isMark(end).select(0, end.abs()),
        );
        const unit = unitOf(
          k,
          [...sizes, toLeft.abs(), beside.abs()].reduce((a, b) => a.max(b)),
        );
        const scale = k.constant(type, 1).div(unit);

        function take(step: U32 | number): Record<"value" | "pole" | "z", Real> {
          const [column, value] = [order.load(step), sorted.load(step)];
          const [first, last] = [node.real("first").load(column), node.real("last").load(column)];
          const isLeft = column.lt(half);
          node.real("stepFirst").store(step, isLeft.select(first, 0));
          node.real("stepLast").store(step, isLeft.and(isMerge).select(0, last));
          const z = isLeft.select(toLeft, beside).mul(scale).mul(isLeft.select(last, first));
          return { value, pole: isMark(value).select(0, value.mul(scale)), z };
        }

        const [terms, free, total] = [k.variable(k.u32(0)), k.variable(size), k.variable(zero)];
        const holdsNull = (): Expr<"bool"> => isSingular.and(isMerge).and(terms.get().eq(0));
        const start = take(0);
        const [heldValue, heldPole, heldZ] = [
          k.variable(start.value),
          k.variable(start.pole),
          k.variable(start.z),
        ];
        node.real("shrink").store(0, 1);

        function deflate(step: U32, value: Real): void {
          free.set(free.get().sub(1));
          node.index("finished").store(step, free.get());
          values.store(free.get(), value);
        }

        function finishHeld(step: U32): void {
          const z = heldZ.get();
          const isSmall = z.abs().le(tolerance);
          k.if(
            isSmall.and(holdsNull().not()),
            () => deflate(step, heldValue.get()),
            () => {
              // The least singular value is proportional to a small z, so it is found for a larger one and shrunk.
              k.if(isSmall, () => node.real("shrink").store(0, z.abs().mul(1 / tolerance)));
              const raised = isSmall.select(z.lt(0).select(-tolerance, zero.add(tolerance)), z);
              node.index("finished").store(step, terms.get());
              node.real("pole").store(terms.get(), heldPole.get());
              node.real("z").store(terms.get(), raised);
              total.set(raised.fma(raised, total.get()));
              terms.set(terms.get().add(1));
            },
          );
        }

        k.for({ start: 1, end: size }, (step) => {
          const { value, pole, z } = take(step);
          const [held, gap, isNull] = [heldZ.get(), pole.sub(heldPole.get()), holdsNull()];
          const isSmall = z.abs().le(tolerance);
          const length = isSmall.select(1, z.fma(z, held.mul(held))).sqrt();
          const joined = held.lt(0).select(length.neg(), length);
          const [cosine, sine] = [z.div(joined), held.abs().div(length)];
          const isClose = isNull.select(gap, gap.mul(cosine).mul(sine).abs()).le(tolerance);
          const isRotated = isClose.and(isSmall.not());
          node.real("cosine").store(step, isSmall.select(0, isClose.select(cosine, -1)));
          node.real("sine").store(step, isSmall.select(1, isClose.select(sine, 0)));
          node.index("isOneSided").store(step, isRotated.and(isNull).cast("u32"));
          k.if(
            isSmall.or(isClose),
            () => {
              const shift = gap.mul(sine).mul(sine);
              const rotated = isNull.select(pole.mul(sine), heldPole.get().add(shift)).mul(unit);
              deflate(step, isSmall.or(isMark(value)).select(value, rotated));
              heldZ.set(isRotated.select(joined, held));
              heldPole.set(isRotated.and(isNull.not()).select(pole.sub(shift), heldPole.get()));
              heldValue.set(isRotated.select(heldPole.get().mul(unit), heldValue.get()));
            },
            () => {
              finishHeld(step);
              heldValue.set(value);
              heldPole.set(pole);
              heldZ.set(z.neg());
            },
          );
        });
        // Step 0 has no rotation, so its place records what was held last.
        finishHeld(k.u32(0));

        const rho = isSingular.or(terms.get().eq(0)).select(1, toLeft.mul(scale));
        node.real("unit").store(0, unit);
        node.real("rho").store(0, rho);
        node.real("reach").store(0, total.get().div(rho));
        node.index("terms").store(0, terms.get());
      });
    },
  ),
);
