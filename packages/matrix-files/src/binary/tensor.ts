// What a writer is given: a matrix, or a tensor whose values must be fetched.

import { Refusal } from "../errors.js";
import { bytesOf, checkDType, checkMatrix, elementCount, formatShape } from "../matrix.js";
import { type Matrix, storage, type TensorLike } from "../matrix.js";
import { HOST_ORDER, reorder } from "./byte-order.js";
import { packedBytes } from "./elements.js";

const isTensor = (value: Matrix | TensorLike): value is TensorLike =>
  "readBytes" in value && typeof value.readBytes === "function";

export function checkWritable(value: Matrix | TensorLike): void {
  const { shape, data, readBytes }: Partial<Record<keyof (Matrix & TensorLike), unknown>> = Object(
    value,
  ) as object;
  if (!Array.isArray(shape) || !(ArrayBuffer.isView(data) || typeof readBytes === "function"))
    throw new Refusal("expected a tensor, or a matrix { dtype, shape, data } whose data is a typed array");
  if (isTensor(value)) checkDType(value.dtype);
  else checkMatrix(value);
}

/** A tensor is asked for its values before this returns, so later writes to it do not show. */
export async function fetchMatrix(value: Matrix | TensorLike): Promise<Matrix> {
  if (!isTensor(value)) return value;
  const { dtype, shape } = value;
  const count = elementCount(shape);
  const bytes = await value.readBytes();
  if (bytes.length !== packedBytes(dtype, count))
    throw new Refusal(`readBytes gave ${bytes.length} bytes for ${formatShape(shape)} of ${dtype}`);
  const TypedArray = storage[dtype];
  if (HOST_ORDER === "LE" && bytes.byteOffset % TypedArray.BYTES_PER_ELEMENT === 0)
    return { dtype, shape, data: new TypedArray(bytes.buffer as ArrayBuffer, bytes.byteOffset, count) };
  const data = new TypedArray(count);
  bytesOf(data).set(bytes);
  reorder(bytesOf(data), data.BYTES_PER_ELEMENT, "LE");
  return { dtype, shape, data };
}
