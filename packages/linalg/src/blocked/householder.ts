// Blocks of Householder reflectors, and the QR factorisation that is made of them.
//
// Norms are found without rescaling, so no column's may pass 2^23. Divide by `unitsOf` the magnitudes first.

import { broadcastTo, eye, matmul, zeros } from "@samebit/core";
import { sizesOf, type Stack } from "../arguments.js";
import { reflect, REFLECT_COLUMNS } from "../kernels/reflect.js";
import { ALL, blocksOf, copyOf, eachBlock, minusProduct, part, put } from "../parts.js";

const BLOCK_COLUMNS = 256;

/** The product of `k` reflectors, from the first on the left: `Q = I − v·t·vᵀ`. */
export interface Reflectors {
  /** `[matrices, rows, k]`, with ones on its diagonal and zeros above. */
  readonly v: Stack;
  /** `[matrices, k, k]`, upper triangular. */
  readonly t: Stack;
}

/** `Q @ c`, or `Qᵀ @ c`, as a new tensor. */
export function applyReflectors({ v, t }: Reflectors, c: Stack, { transpose = false } = {}): Stack {
  using projected = matmul(v, c, { transposeA: true });
  using weights = matmul(t, projected, { transposeA: transpose });
  return minusProduct(c, v, weights);
}

/**
 * `a = Q @ r` with one block of reflectors, which suits up to a few hundred columns. `r` has as many rows as there
 * are reflectors: the lesser of `a`'s sizes.
 */
export function factorPanel(a: Stack): Reflectors & { readonly r: Stack } {
  const { runtime, dtype } = a;
  const [count, rows, columns] = sizesOf(a);
  const order = Math.min(rows, columns);
  const t = zeros(runtime, [count, order, order], { dtype });
  const r = zeros(runtime, [count, order, columns], { dtype });
  if (columns <= REFLECT_COLUMNS) {
    using panel = copyOf(a);
    if (order > 0) reflect(panel, t, r, 0);
    return { v: part(panel, ALL, [0, order]), t, r };
  }

  const v = zeros(runtime, [count, rows, order], { dtype });
  eachBlock(a, order, REFLECT_COLUMNS, (start, end) => {
    const earlier = { v: part(v, ALL, [0, start]), t: part(t, [0, start], [0, start]) };
    const given = part(a, ALL, [start, end]);
    const panel = start > 0 ? applyReflectors(earlier, given, { transpose: true }) : copyOf(given);
    reflect(panel, t, r, start);
    const vectors = part(panel, [start], ALL);
    put(v, start, start, vectors);
    if (start === 0) return;
    put(r, 0, start, part(panel, [0, start], ALL));
    const overlap = matmul(part(v, [start], [0, start]), vectors, { transposeA: true });
    put(t, 0, start, matmul(matmul(earlier.t, overlap), part(t, [start, end], [start, end]), { alpha: -1 }));
  });
  if (columns > order)
    runtime.scope(() =>
      put(r, 0, order, applyReflectors({ v, t }, part(a, ALL, [order]), { transpose: true })),
    );
  return { v, t, r };
}

/** `Q` as the product of blocks, from the first on the left. Each acts on as many of the last rows as its `v` has. */
export type Orthogonal = readonly Reflectors[];

/** `a = Q @ r`. `r` has as many rows as the lesser of `a`'s sizes. */
export function factorQr(a: Stack): { q: Orthogonal; r: Stack } {
  const { runtime, dtype } = a;
  const [count, rows, columns] = sizesOf(a);
  if (columns <= BLOCK_COLUMNS) {
    const { r, ...block } = factorPanel(a);
    return { q: [block], r };
  }

  const order = Math.min(rows, columns);
  const r = zeros(runtime, [count, order, columns], { dtype });
  const q: Reflectors[] = [];
  let rest = part(a, ALL, ALL);
  for (const [start, end] of blocksOf(order, BLOCK_COLUMNS)) {
    using before = rest;
    const width = end - start;
    const step = runtime.scope(() => {
      const { r: triangle, ...block } = factorPanel(part(before, ALL, [0, width]));
      const reflected = applyReflectors(block, part(before, ALL, [width]), { transpose: true });
      put(r, start, start, triangle);
      put(r, start, end, part(reflected, [0, width], ALL));
      return { block, rest: part(reflected, [width], ALL) };
    });
    q.push(step.block);
    ({ rest } = step);
  }
  return { q, r };
}

/** `Q @ c`, or `Qᵀ @ c`, as a new tensor. */
export function applyQ(q: Orthogonal, c: Stack, { transpose = false } = {}): Stack {
  const result = copyOf(c);
  for (const block of transpose ? q : q.toReversed()) {
    const start = sizesOf(c)[1] - sizesOf(block.v)[1];
    c.runtime.scope(() =>
      put(result, start, 0, applyReflectors(block, part(result, [start], ALL), { transpose })),
    );
  }
  return result;
}

/** The first columns of `Q`. `like` gives the number of matrices, their rows and their type. */
export function formQ(q: Orthogonal, like: Stack, columns: number): Stack {
  const { runtime, dtype } = like;
  const [count, rows] = sizesOf(like);
  const result = runtime.scope(() =>
    copyOf(broadcastTo(eye(runtime, rows, { columns, dtype }), [count, rows, columns])),
  );
  for (const block of q.toReversed()) {
    // The later blocks have left the columns before this corner as the identity has them.
    const start = rows - sizesOf(block.v)[1];
    runtime.scope(() => put(result, start, start, applyReflectors(block, part(result, [start], [start]))));
  }
  return result;
}
