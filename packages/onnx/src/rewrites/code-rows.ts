// A constant matrix of codes with its scales and zero points, laid out as core's quantised operations take them.

import { operatorName, type Graph, type Node, type StoredTensor } from "../format/graph.js";
import { typeName } from "../format/types.js";
import { elementCount } from "../values/value.js";
import {
  byteTypeOf,
  CODE_BITS,
  inRows,
  isDequantize,
  isPacked,
  otherwiseUsed,
  type Layout,
} from "./packed-codes.js";

const SCALE_BITS = new Map([
  ["f32", 32],
  ["f16", 16],
  ["bf16", 16],
]);

/** That of core's `quantizedMatmul`. */
const MAX_ROW_LENGTH = 2 ** 18;

export interface Rows {
  readonly codes: StoredTensor;
  readonly scales: StoredTensor;
  /** None where all are 0. */
  readonly zeroPoints: StoredTensor | undefined;
  readonly bits: number;
  readonly blockSize: number;
  readonly length: number;
  /** Of the decoded weights. */
  readonly type: string;
}

export interface Codes {
  /** With rows that run along this axis of the matrix. There are none where its blocks run along the other. */
  rowsAlong(axis: number): Rows | undefined;
}

interface Parts {
  readonly codes: StoredTensor;
  readonly scales: StoredTensor;
  readonly zeros: StoredTensor | undefined;
  /** Along each axis, the codes that share a scale. */
  readonly block: readonly number[];
  readonly type: string;
}

/** `undefined` where the scales' shape does not suit the codes, which the node itself then reports. */
function blockOf(
  { shape }: StoredTensor,
  scales: StoredTensor,
  given: number,
  blockSize: number,
): number[] | undefined {
  if (elementCount(scales.shape) === 1 && blockSize === 0) return [...shape];
  const axis = given < 0 ? given + 2 : given;
  const length = shape[axis];
  if (length === undefined || blockSize < 0) return undefined;
  const expected = blockSize > 0 ? shape.with(axis, Math.ceil(length / blockSize)) : [length];
  if (scales.shape.join() !== expected.join()) return undefined;
  return blockSize > 0 ? [1, 1].with(axis, Math.min(blockSize, length)) : shape.with(axis, 1);
}

function partsOf(node: Node, constants: Graph["initializers"]): Parts | undefined {
  const { attributes, inputs } = node;
  const gathers = operatorName(node) === "com.microsoft.GatherBlockQuantized";
  if (!gathers && !isDequantize(node)) return undefined;
  const names = gathers ? inputs.toSpliced(1, 1) : inputs;
  const [codes, scales, zeros] = names.map((name) => constants.get(name));
  if (codes?.shape.length !== 2 || codes.shape.includes(0) || !scales || (names[2] && !zeros))
    return undefined;
  if (gathers && (!isPacked(codes.type) || ![0, -2].includes(attributes.int("gather_axis", 0))))
    return undefined;

  const named = attributes.int("output_dtype", 0);
  const type = named === 0 ? scales.type : typeName(named);
  if (!CODE_BITS.has(codes.type) || !SCALE_BITS.has(scales.type) || !SCALE_BITS.has(type)) return undefined;
  const isSingle = (tensor: StoredTensor): boolean => elementCount(tensor.shape) === 1;
  const fits =
    !zeros ||
    (zeros.type === codes.type &&
      (zeros.shape.join() === scales.shape.join() || [zeros, scales].every(isSingle)));
  const block = gathers
    ? blockOf(codes, scales, attributes.int("quantize_axis", 1), attributes.int("block_size", 128))
    : blockOf(codes, scales, attributes.int("axis", 1), attributes.int("block_size", 0));
  return block && fits ? { codes, scales, zeros, block, type } : undefined;
}

function hasRowsAlong(parts: Parts | undefined, axis: number): boolean {
  if (!parts) return false;
  const { shape } = parts.codes;
  return (shape[axis] ?? 0) <= MAX_ROW_LENGTH && [1, shape[1 - axis]].includes(parts.block[1 - axis]);
}

function rowsOf({ codes, scales, zeros, block, type }: Parts, axis: number): Rows {
  const [length = 0, count = 0, blockSize = 1, sharing] = [
    codes.shape[axis],
    codes.shape[1 - axis],
    block[axis],
    block[1 - axis],
  ];

  const bits = CODE_BITS.get(codes.type) ?? 8;
  function arranged(
    { type, bytes }: StoredTensor,
    [rows, columns]: Layout["shape"],
    unitBytes: number,
  ): StoredTensor {
    const elementBits = SCALE_BITS.get(type) ?? bits;
    const rowBytes = Math.ceil((columns * elementBits) / 8 / unitBytes) * unitBytes;
    const laid = inRows(
      bytes,
      elementBits,
      { shape: [rows, columns], strides: axis === 1 ? [columns, 1] : [1, rows] },
      rowBytes,
    );
    return SCALE_BITS.has(type)
      ? { type, shape: [rows, columns], bytes: laid }
      : { type: byteTypeOf(type), shape: [rows, rowBytes], bytes: laid };
  }
  const blocks = [sharing === 1 ? count : 1, Math.ceil(length / blockSize)] as const;
  const isZero = !zeros || zeros.bytes.subarray().every((byte) => byte === 0);
  return {
    // Rows of whole words are read in place.
    codes: arranged(codes, [count, length], 4),
    scales: arranged(scales, blocks, 1),
    zeroPoints: isZero ? undefined : arranged(zeros, blocks, 1),
    ...{ bits, blockSize, length, type },
  };
}

/** The codes that a node decodes, if they are a constant matrix. */
export function codesOf(node: Node, constants: Graph["initializers"]): Codes | undefined {
  const parts = partsOf(node, constants);
  const made: (Rows | undefined)[] = [];
  return (
    parts && {
      rowsAlong: (axis) => (hasRowsAlong(parts, axis) ? (made[axis] ??= rowsOf(parts, axis)) : undefined),
    }
  );
}

/** The initializers of 2 or 4 bits that nothing but a decoder reads, and which a model may therefore have. */
export function decodedOnly(graph: Graph): Set<string> {
  const packed = [...graph.initializers].flatMap(([name, { type }]) => (isPacked(type) ? name : []));
  if (packed.length === 0) return new Set();
  const decodes = (node: Node): boolean =>
    isDequantize(node) || hasRowsAlong(partsOf(node, graph.initializers), 1);
  const others = new Set(otherwiseUsed(graph, decodes));
  return new Set(packed.filter((name) => !others.has(name)));
}
