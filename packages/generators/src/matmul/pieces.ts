// Cuts a product until every array fits a binding and every workspace its budget. Outputs are cut into
// pieces, which are independent, and K into passes of whole chunks that carry the totals. Neither changes a bit.

import { elementBytes, type ElementType } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH, type Capabilities } from "@samebit/plugin-api";
import { elementCount } from "../plan.js";
import { bind } from "./launches.js";
import { spanOf } from "./patches.js";
import {
  along,
  cutBox,
  INNER,
  powerOfTwoAbove,
  sliceBox,
  type Box,
  type Operand,
  type Strided,
} from "./problem.js";

/** The first array that the box makes too large, if there is one. */
export type Overflow = (box: Box) => Strided | undefined;

/** Cuts fall on multiples of this where they can, which keeps tiles whole and vectors aligned. */
const CUT_UNIT = 256;

/** The bound keeps every index within an i32. */
export const bindingBytesOf = ({ limits }: Capabilities): number => Math.min(limits.maxBindingBytes, 2 ** 31);

export function fitsBinding(array: Strided, sizes: readonly number[], capabilities: Capabilities): boolean {
  return bind(array, sizes, capabilities).binding.sizeBytes <= bindingBytesOf(capabilities);
}

/** Where one chunk of an operand spans most of a binding, no cut helps, and it is copied closer together. */
export function needsCopy({ arrays }: Operand, { sizes }: Box, capabilities: Capabilities): boolean {
  const steps = Math.min(along(sizes, INNER), MATMUL_CHUNK_LENGTH);
  const span = ({ patches, strides }: Strided): number =>
    patches ? spanOf(patches, steps) : (steps - 1) * along(strides, INNER);
  return arrays.some(
    (array) =>
      span(array) * elementBytes[array.type] > bindingBytesOf(capabilities) / 2 &&
      !fitsBinding(array, sizes, capabilities),
  );
}

export function cutIntoPieces(box: Box, overflow: Overflow): Box[] {
  const array = overflow(sliceBox(box, INNER, 0, Math.min(along(box.sizes, INNER), MATMUL_CHUNK_LENGTH)));
  if (!array) return [box];
  const spans = box.sizes.slice(0, INNER).map((size, axis) => (size - 1) * along(array.strides, axis));
  const widest = Math.max(...spans);
  if (widest === 0) throw new RangeError("The device's bindings cannot hold one chunk of a matrix product");
  const axis = spans.indexOf(widest);
  const size = along(box.sizes, axis);
  const half = size > CUT_UNIT ? Math.ceil(size / 2 / CUT_UNIT) * CUT_UNIT : powerOfTwoAbove(size) / 2;
  return cutBox(box, axis, half).flatMap(({ part }) => cutIntoPieces(part, overflow));
}

export function cutIntoPasses(piece: Box, mostChunks: number, overflow: Overflow): Box[] {
  const all = Math.max(1, Math.ceil(along(piece.sizes, INNER) / MATMUL_CHUNK_LENGTH));
  for (let chunks = Math.min(all, mostChunks); ; chunks = Math.ceil(chunks / 2)) {
    const passes = cutBox(piece, INNER, chunks * MATMUL_CHUNK_LENGTH).map(({ part }) => part);
    if (chunks === 1 || !passes.some(overflow)) return passes;
  }
}

/**
 * A dense workspace over the axes that `order` lists, outermost first. With `panel`, the last two are an
 * outer axis and K, and the outer one is padded to whole panels.
 */
export function workspaceArray(
  slot: number,
  type: ElementType,
  sizes: readonly number[],
  order: readonly number[],
  { panel, copies = 1 }: { readonly panel?: number; readonly copies?: number } = {},
): Strided & { readonly sizeBytes: number } {
  const lengths = order.map((axis, at) =>
    panel && at === order.length - 2 ? Math.ceil(along(sizes, axis) / panel) * panel : along(sizes, axis),
  );
  const strides = sizes.map(() => 0);
  for (const [at, axis] of order.entries()) strides.splice(axis, 1, elementCount(lengths.slice(at + 1)));
  const sizeBytes = Math.max(1, Math.ceil((elementCount(lengths) * copies * elementBytes[type]) / 16)) * 16;
  return { slot, type, offset: 0, strides, sizeBytes, panel };
}
