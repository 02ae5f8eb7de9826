// The two kernels of a step of the reduction to a band.
//
// Between its updates, the matrix stands for `matrix − Σ panel[0][k] · panel[1][k]ᵀ`. A step takes one line of that, makes
// the reflector that clears it, and multiplies the matrix by the reflector. The next step turns that product into new
// terms of the panel. A line is a column on side 0 and a row on side 1, and `matrix` is given with the lines as its rows.

import { defineKernel, type KernelBuilder } from "@samebit/core";
import type { LinalgDType } from "../arguments.js";
import { cached } from "../kernel-cache.js";
import { ceilDiv, type Real, type U32 } from "../kernels/team.js";
import { unitOf } from "../scaling.js";

/** A sum over a line is taken in this many lanes, which are then added in order. */
const LINE_LANES = 64;
/** The same, for a row of the matrix times a reflector. */
const DOT_LANES = 16;
const ROWS_PER_INVOCATION = 4;
export const ROWS_PER_WORKGROUP = 16;

const stepParameters = (type: LinalgDType) =>
  ({
    /** `[batch, n − base, n − base]`: what is left from row and column `base` on. */
    matrix: { input: type },
    n: "u32",
    base: "u32",
    /** The panel is `[batch, 2, capacity, n]`, and `terms` of its rows are filled on each side. */
    capacity: "u32",
    terms: "u32",
    side: "u32",
    /** The reflectors are `[batch, steps + 1, n]`. Row 0 is zero, and stands for the step before the first. */
    step: "u32",
    steps: "u32",
  }) as const;

/** Combines the first `count` invocations' values in order, and gives all of them the result. */
function combine(k: KernelBuilder, mine: Real, count: U32, join: (a: Real, b: Real) => Real): Real {
  const parts = k.shared("parts", mine.type, LINE_LANES);
  parts.store(k.localId.x, mine);
  k.barrier();
  const total = k.variable(k.constant(mine.type, 0));
  k.for(count.min(LINE_LANES), (lane) => total.set(join(total.get(), parts.load(lane))));
  return total.get();
}

/** One workgroup for each matrix. It finishes the last step's terms, and makes the reflector for line `line`. */
export const reflectKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralReflect",
      workgroupSize: LINE_LANES,
      parameters: {
        ...stepParameters(type),
        products: { input: type },
        panel: { output: type },
        reflectors: { output: type },
        taus: { output: type },
        bands: { output: type },
        line: "u32",
        isSymmetric: "u32",
      },
    },
    (k, { matrix, products, panel, reflectors, taus, bands, n, base, capacity, terms, side, ...rest }) => {
      const { step, steps, line } = rest;
      const [batch, lane, isSymmetric] = [k.workgroupId.y, k.localId.x, rest.isSymmetric.ne(0)];
      const zero = k.constant(type, 0);
      const [size, length] = [n.sub(base), n.sub(line)];
      // From here on, places count from the diagonal. A reflector's leading 1 is on it, or next to it.
      const lead = side.or(rest.isSymmetric);
      const panelAt = (which: U32): U32 => batch.mul(2).add(which).mul(capacity).mul(n).add(line);
      const [own, other] = [panelAt(side), panelAt(side.xor(1))];
      const source = batch.mul(size).add(line).sub(base).mul(size).add(line).sub(base);
      const dots = batch.mul(capacity.add(n));
      const product = dots.add(capacity).add(line);
      const slot = batch.mul(steps.add(1)).add(step);
      const previous = slot.mul(n).add(line);
      const [next, newTerm] = [previous.add(n), terms.mul(n)];
      const heads = k.shared("heads", type, 2);
      const forEachPlace = (body: (at: U32) => void): void =>
        k.for(ceilDiv(length, LINE_LANES), (run) => {
          const at = run.mul(LINE_LANES).add(lane);
          k.if(at.lt(length), () => body(at));
        });

      const lastTau = taus.load(slot);
      const overlap = k.variable(zero);
      forEachPlace((at) => {
        const image = k.variable(products.load(product.add(at)));
        const entry = k.variable(matrix.load(source.add(at)));
        k.for(terms, (term) => {
          const factor = panel.load(own.add(term.mul(n)).add(at)).neg();
          image.set(factor.fma(products.load(dots.add(term)), image.get()));
          entry.set(factor.fma(panel.load(other.add(term.mul(n))), entry.get()));
        });
        const scaled = image.get().mul(lastTau);
        panel.store(own.add(newTerm).add(at), scaled);
        reflectors.store(next.add(at), entry.get());
        overlap.set(scaled.fma(reflectors.load(previous.add(at)), overlap.get()));
      });
      k.if(lane.eq(0), () => heads.store(0, panel.load(own.add(newTerm))));

      // Reflecting both sides at once counts their overlap twice, so half of it is taken from each term.
      const overlaps = combine(k, overlap.get(), length.mul(rest.isSymmetric), (a, b) => a.add(b));
      const correction = overlaps.mul(lastTau).mul(-0.5);
      const head = isSymmetric.select(heads.load(0).add(correction), 0);
      const largest = k.variable(zero);
      forEachPlace((at) => {
        const reflector = reflectors.load(previous.add(at));
        const image = correction.fma(reflector, panel.load(own.add(newTerm).add(at)));
        panel.store(own.add(newTerm).add(at), image);
        panel.store(other.add(newTerm).add(at), reflector);
        k.if(isSymmetric, () => {
          panel.store(own.add(newTerm).add(n).add(at), reflector);
          panel.store(other.add(newTerm).add(n).add(at), image);
        });
        const entry = head.neg().fma(reflector, reflectors.load(next.add(at)).sub(image));
        reflectors.store(next.add(at), entry);
        largest.set(largest.get().max(at.gt(lead).select(entry.abs(), 0)));
      });
      const band = batch.mul(n).add(line).mul(2);
      k.if(lane.eq(0).and(isSymmetric), () => bands.store(band, reflectors.load(next)));
      k.if(lane.eq(lead), () => {
        heads.store(1, 0);
        k.if(lead.lt(length), () => heads.store(1, reflectors.load(next.add(lead))));
      });

      const tail = combine(k, largest.get(), length, (a, b) => a.max(b));
      const unit = unitOf(k, tail.max(heads.load(1).abs()));
      const scale = zero.add(1).div(unit);
      const squares = k.variable(zero);
      forEachPlace((at) => {
        const entry = at.ge(lead).select(reflectors.load(next.add(at)).mul(scale), 0);
        squares.set(entry.fma(entry, squares.get()));
      });
      const norm = combine(k, squares.get(), length, (a, b) => a.add(b)).sqrt();

      // A line that is clear is left alone, unless it is negative. So a bidiagonal's last entry never is.
      const alpha = heads.load(1).mul(scale);
      const isClear = tail.eq(0).and(alpha.ge(0));
      const beta = isClear.or(alpha.lt(0)).select(norm, norm.neg());
      const divisor = isClear.select(1, alpha.sub(beta));
      forEachPlace((at) => {
        const entry = reflectors.load(next.add(at)).mul(scale).div(divisor);
        reflectors.store(next.add(at), at.gt(lead).select(entry, at.eq(lead).select(1, zero)));
      });
      k.if(lane.eq(0), () => {
        taus.store(slot.add(1), isClear.select(0, divisor.div(beta).neg()));
        bands.store(band.add(lead), beta.mul(unit));
      });
    },
  ),
);

/**
 * Multiplies the step's reflector by the panel's rows on `side`, and by the matrix's rows from `lead` on. `products` is
 * `[batch, capacity + n]`, for the two in turn.
 */
export const productsKernel = cached((type: LinalgDType) =>
  defineKernel(
    {
      name: "spectralProducts",
      workgroupSize: [DOT_LANES, ROWS_PER_WORKGROUP / ROWS_PER_INVOCATION],
      parameters: {
        ...stepParameters(type),
        panel: { input: type },
        reflectors: { input: type },
        products: { output: type },
        lead: "u32",
      },
    },
    (k, { matrix, panel, reflectors, products, n, base, capacity, terms, side, step, steps, lead }) => {
      const [group, batch, lane] = [k.workgroupId.x, k.workgroupId.y, k.localId.x];
      const size = n.sub(base);
      const reflector = batch.mul(steps.add(1)).add(step).add(1).mul(n).add(base);
      const parts = k.shared("parts", type, ROWS_PER_WORKGROUP * DOT_LANES);
      const panelGroups = ceilDiv(terms, ROWS_PER_WORKGROUP);
      const isPanel = group.lt(panelGroups);
      const top = isPanel.select(group, group.sub(panelGroups)).mul(ROWS_PER_WORKGROUP);
      const count = isPanel.select(terms, n.sub(lead)).sub(top);
      const mine = k.localId.y.mul(ROWS_PER_INVOCATION);

      function multiply(array: typeof matrix, first: U32, stride: U32): void {
        const rows = Array.from({ length: ROWS_PER_INVOCATION }, (_, row) => ({
          start: first.add(top.add(mine.add(row).min(count.sub(1))).mul(stride)),
          sum: k.variable(k.constant(type, 0)),
        }));
        const addColumn = (at: U32): void => {
          const factor = reflectors.load(reflector.add(at));
          for (const { start, sum } of rows) sum.set(array.load(start.add(at)).fma(factor, sum.get()));
        };
        const runs = size.div(DOT_LANES);
        k.for(runs, (run) => addColumn(run.mul(DOT_LANES).add(lane)));
        const last = runs.mul(DOT_LANES).add(lane);
        k.if(last.lt(size), () => addColumn(last));
        rows.forEach(({ sum }, row) => parts.store(mine.add(row).mul(DOT_LANES).add(lane), sum.get()));
      }
      k.if(mine.lt(count), () =>
        k.if(
          isPanel,
          () => multiply(panel, batch.mul(2).add(side).mul(capacity).mul(n).add(base), n),
          () => multiply(matrix, batch.mul(size).add(lead).sub(base).mul(size), size),
        ),
      );
      k.barrier();
      k.if(k.localId.y.eq(0), () =>
        k.if(lane.lt(count), () => {
          const total = k.variable(k.constant(type, 0));
          k.for(DOT_LANES, (part) => total.set(total.get().add(parts.load(lane.mul(DOT_LANES).add(part)))));
          const first = batch.mul(capacity.add(n)).add(isPanel.select(0, capacity.add(lead)));
          products.store(first.add(top).add(lane), total.get());
        }),
      );
    },
  ),
);
