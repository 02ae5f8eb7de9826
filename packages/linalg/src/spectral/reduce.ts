// Reduces square matrices to a band by Householder reflections: a symmetric one to tridiagonal form, and any other to
// upper bidiagonal form. The reflections reach the rest of the matrix a panel at a time, through one product.

import { matmul, slice, zeros } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { launchOnStacks } from "../kernels/launch.js";
import { copyOf, part, transposed } from "../parts.js";
import type { ReflectorRows } from "./blocks.js";
import { productsKernel, reflectKernel, ROWS_PER_WORKGROUP } from "./reflect.js";

/** A panel covers this many rows and columns, with two terms for each. */
const PANEL_LINES = 32;

export interface Reduction {
  /** `[batch, n, 2]`: each diagonal entry, and the one to its right. */
  readonly bands: Stack;
  readonly right: ReflectorRows;
  /** Absent where they are the same as those on the right. */
  readonly left?: ReflectorRows;
}

function denseTranspose(a: Stack): Stack {
  using turned = transposed(a);
  return copyOf(turned);
}

/** The matrix from its row and column `PANEL_LINES` on, less the panel's terms. `base` is where that is in the panel. */
function update(matrix: Stack, panel: Stack, base: number): Stack {
  using left = part(panel, [0, 2 * PANEL_LINES], [base]);
  using right = part(panel, [2 * PANEL_LINES], [base]);
  using c = part(matrix, [PANEL_LINES], [PANEL_LINES]);
  return matmul(left, right, { transposeA: true, alpha: -1, c });
}

/** `a` must be dense, and already scaled. The steps take its columns, or its columns and rows in turn. */
export function reduceToBands(a: Stack, isSymmetric: boolean): Reduction {
  const { runtime, dtype } = a;
  const [batch, n] = sizesOf(a);
  const sides = isSymmetric ? 1 : 2;
  const steps = isSymmetric ? n : 2 * n - 1;
  const capacity = 2 * Math.min(n, PANEL_LINES);
  using panel = zeros(runtime, [batch, 2 * capacity, n], { dtype });
  using products = zeros(runtime, [batch, capacity + n], { dtype });
  using reflectors = zeros(runtime, [batch, steps + 1, n], { dtype });
  using taus = zeros(runtime, [batch, steps + 1], { dtype });
  const bands = zeros(runtime, [batch, n, 2], { dtype });
  const [reflect, multiply] = [reflectKernel(dtype), productsKernel(dtype)];

  let [rows, columns] = [a, isSymmetric ? a : denseTranspose(a)];
  let [base, terms] = [0, 0];
  for (let step = 0; step < steps; step++) {
    const [line, side] = [Math.floor(step / sides), step % sides];
    const shared = { panel, products, reflectors, n, capacity, step, steps };
    const made = { taus, bands, side, line, isSymmetric: Number(isSymmetric) };
    launchOnStacks(reflect, { ...shared, ...made, matrix: side ? rows : columns, base, terms });
    if (step === steps - 1) break;
    if (step > 0) terms += isSymmetric ? 2 : 1;
    if (terms === 2 * PANEL_LINES) {
      const spent = [rows, columns];
      [base, terms] = [line, 0];
      rows = update(rows, panel, base);
      columns = isSymmetric ? rows : denseTranspose(rows);
      for (const one of spent) if (one !== a) one.dispose();
    }
    const lead = isSymmetric ? line + 1 : line + side;
    const groups = Math.ceil(terms / ROWS_PER_WORKGROUP) + Math.ceil((n - lead) / ROWS_PER_WORKGROUP);
    launchOnStacks(
      multiply,
      { ...shared, matrix: side ? rows : columns, base, terms, side: isSymmetric ? 1 : side, lead },
      groups,
    );
  }

  const rowsFrom = (first: number, lead: number): ReflectorRows => {
    const range = { axis: 1, start: first + 1, end: first + 1 + (n - lead) * sides, step: sides };
    return { vectors: slice(reflectors, [range, { axis: 2, start: lead }]), taus: slice(taus, range) };
  };
  return isSymmetric
    ? { bands, right: rowsFrom(0, 1) }
    : { bands, right: rowsFrom(1, 1), left: rowsFrom(0, 0) };
}
