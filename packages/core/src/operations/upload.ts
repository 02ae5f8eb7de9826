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
  readonly bytes: Uint8Array;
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
  if (sizeBytesOf(view) === encoded.bytes.length) return { view, bytes: encoded.bytes };
  throw invalid(
    "tensor",
    `the shape ${formatShape(view.shape)} has ${elementCount(view.shape)} elements, and the data has ${elementCount(encoded.shape)}`,
  );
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

export function upload(runtime: Runtime, { view, bytes }: Upload): Tensor {
  const { engine } = runtime;
  const tracer = activeTracer();
  engine.checkTensor("tensor", view.type, bytes.length);
  tracer?.enter("tensor", engine, []);
  const storage = engine.upload(bytes);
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
