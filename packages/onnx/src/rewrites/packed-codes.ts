// Codes of 2 and 4 bits. They are no type of tensor here, so only an initializer that is just decoded may have them.

import { lazyBytes, type Bytes } from "../format/bytes.js";
import { operatorName, type Graph, type Node, type StoredTensor } from "../format/graph.js";

export const CODE_BITS = new Map([
  ["u2", 2],
  ["i2", 2],
  ["u4", 4],
  ["i4", 4],
  ["u8", 8],
  ["i8", 8],
]);

export const isPacked = (type: string): boolean => (CODE_BITS.get(type) ?? 8) < 8;
export const byteTypeOf = (type: string): string => (type.startsWith("i") ? "i8" : "u8");

export function packedBytes({ type, bytes }: StoredTensor): { bits: number; bytes: StoredTensor } {
  return { bits: CODE_BITS.get(type) ?? 8, bytes: { type: byteTypeOf(type), shape: [bytes.length], bytes } };
}

export const isDequantize = (node: Node): boolean =>
  ["DequantizeLinear", "com.microsoft.DequantizeLinear"].includes(operatorName(node));

/** The names that are put to any other use than as the codes or the zero points of a node that `decodes`. */
export function otherwiseUsed({ nodes, outputs }: Graph, decodes: (node: Node) => boolean): string[] {
  return [
    ...outputs.map(({ name }) => name),
    ...nodes.flatMap((node) => [
      ...node.inputs.filter((_, at) => !(decodes(node) && (at === 0 || at === (isDequantize(node) ? 2 : 3)))),
      ...node.attributes.graphs().flatMap(([, graph]) => otherwiseUsed(graph, isDequantize)),
    ]),
  ];
}

/** Rows and columns of a matrix, with the steps between them in its bytes, counted in elements. */
export interface Layout {
  readonly shape: readonly [rows: number, columns: number];
  readonly strides: readonly [number, number];
}

/** So many rows are written together, so that a transpose reads whole lines of the cache. */
const BAND_ROWS = 128;

function copyInRows(
  from: Uint8Array,
  bits: number,
  { shape, strides }: Layout,
  rowBytes: number,
): Uint8Array {
  const [[rows, columns], [rowStride, columnStride]] = [shape, strides];
  const to = new Uint8Array(rows * rowBytes);
  const [elementBytes, perByte, mask] = [
    Math.ceil(bits / 8),
    Math.ceil(8 / bits),
    (1 << Math.min(bits, 8)) - 1,
  ];
  for (let top = 0; top < rows; top += BAND_ROWS) {
    const bottom = Math.min(top + BAND_ROWS, rows);
    for (let column = 0; column < columns; column++) {
      const [place, shift] = [Math.floor(column / perByte) * elementBytes, (column % perByte) * bits];
      for (let row = top; row < bottom; row++) {
        const element = row * rowStride + column * columnStride;
        const within = element & (perByte - 1);
        const [source, target] = [((element - within) / perByte) * elementBytes, row * rowBytes + place];
        for (let byte = 0; byte < elementBytes; byte++)
          to[target + byte] =
            (to[target + byte] as number) |
            ((((from[source + byte] as number) >> (within * bits)) & mask) << shift);
      }
    }
  }
  return to;
}

/** The matrix with each row packed into so many bytes. A copy is made only if one is needed, and not until it is read. */
export function inRows(bytes: Bytes, bits: number, layout: Layout, rowBytes: number): Bytes {
  const [[rows, columns], [rowStride, columnStride]] = [layout.shape, layout.strides];
  if (columns * bits === rowBytes * 8 && rowStride === columns && columnStride === 1) return bytes;
  let copy: Uint8Array | undefined;
  return lazyBytes(rows * rowBytes, (start, end) =>
    (copy ??= copyInRows(bytes.subarray(), bits, layout, rowBytes)).subarray(start, end),
  );
}
