// Tensors from host data.

import { denseView, elementCount, type View } from "@samebit/generators";
import { invalid } from "../errors.js";
import { checkShape, formatShape, sizeBytesOf } from "../graph/layout.js";
import { encode, type HostMatrix, type HostValues } from "../memory/encode.js";
import type { DType } from "../memory/host-data.js";
import { Tensor, type Runtime, type TensorType } from "../tensor/tensor.js";
import { activeTracer } from "../tensor/tracer.js";
import { activeComposite } from "./composite.js";
import { checkOptions, isRecord } from "./parameters.js";

export interface Upload {
  readonly view: View;
  readonly pieces: Iterable<Uint8Array>;
}

/** It takes the arguments of `runtime.tensor`, where the shape may be left out before the options. */
export function checkUpload(data: unknown, ...rest: unknown[]): Upload {
  const [shape, options] = isRecord(rest[0]) && rest[1] === undefined ? [undefined, rest[0]] : rest;
  checkOptions("tensor", options, { dtype: "dtype" });
  if (shape !== undefined && !Array.isArray(shape))
    throw invalid(
      "tensor",
      'after the data comes a shape such as [2, 3], options such as { dtype: "f64" }, or both',
    );
  const encoded = encode(data, (options as { dtype?: DType } | undefined)?.dtype);
  const view = denseView(encoded.dtype, shape ? checkShape("tensor", shape as number[]) : encoded.shape);
  if (sizeBytesOf(view) === encoded.bytes.length) return { view, pieces: [encoded.bytes] };
  throw invalid(
    "tensor",
    `the shape ${formatShape(view.shape)} has ${elementCount(view.shape)} elements, and the data has ${elementCount(encoded.shape)}`,
  );
}

function* encodedPieces(pieces: Iterable<unknown>, { type, shape }: View): Generator<Uint8Array> {
  const total = elementCount(shape);
  let count = 0;
  for (const piece of pieces) {
    if (count % 4 !== 0 && count < total)
      throw invalid("tensorFromPieces", "every piece but the last must have a multiple of four elements");
    const encoded = encode(piece, type);
    count += elementCount(encoded.shape);
    if (count > total) break;
    yield encoded.bytes;
  }
  if (count === total) return;
  const problem = `the shape ${formatShape(shape)} has ${total} elements, and the pieces have ${count > total ? "more" : count}`;
  throw invalid("tensorFromPieces", problem);
}

/** It takes the arguments of `runtime.tensorFromPieces`. The pieces are checked as they come. */
export function checkPieces(pieces: unknown, shape: unknown, options: unknown): Upload {
  const name = "tensorFromPieces";
  checkOptions(name, options, { dtype: "dtype" });
  const dtype = (options as { dtype?: DType } | undefined)?.dtype;
  if (!(Symbol.iterator in Object(pieces)) || !Array.isArray(shape) || !dtype)
    throw invalid(
      name,
      'it takes typed arrays in an iterable, a shape such as [2, 3], and options such as { dtype: "f32" }',
    );
  const view = denseView(dtype, checkShape(name, shape as number[]));
  return { view, pieces: encodedPieces(pieces as Iterable<unknown>, view) };
}

/** The type that `runtime.tensor` would give, with no device. It throws what that would throw on any device. */
export function inferDataType(
  data: HostValues | HostMatrix,
  shape?: readonly number[],
  options?: { readonly dtype: DType },
): TensorType {
  const { view } = checkUpload(data, shape, options);
  return { dtype: view.type, shape: view.shape };
}

export function upload(runtime: Runtime, { view, pieces }: Upload): Tensor {
  const { engine } = runtime;
  const tracer = activeTracer();
  engine.checkTensor("tensor", view.type, sizeBytesOf(view));
  tracer?.enter("tensor", engine, []);
  const storage = engine.upload(sizeBytesOf(view), pieces);
  if (tracer) {
    // The trace holds the values through a tensor of its own, which outlives the function's.
    const constant = new Tensor(runtime, storage, view, []).keep();
    tracer.made.delete(constant);
    tracer.constants.push(constant);
  }
  const tensor = new Tensor(runtime, storage, view, []);
  activeComposite()?.made.push(tensor);
  return tensor;
}
