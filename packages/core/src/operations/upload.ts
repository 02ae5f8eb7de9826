// Tensors from host data.

import { denseView, elementCount, type View } from "@samebit/generators";
import { invalid } from "../errors.js";
import { checkShape, formatShape, sizeBytesOf } from "../graph/layout.js";
import { encode, type DType } from "../memory/host-data.js";
import { Tensor, type Runtime, type TensorType } from "../tensor/tensor.js";
import { activeTracer } from "../tensor/tracer.js";
import { activeComposite } from "./composite.js";
import { checkOptions } from "./parameters.js";

export interface Upload {
  readonly view: View;
  readonly bytes: Uint8Array;
}

export function checkUpload(
  data: ArrayLike<number | boolean>,
  shape: readonly number[] | undefined,
  options: { readonly dtype: DType } | undefined,
): Upload {
  checkOptions("tensor", options, { dtype: "dtype" });
  if (shape !== undefined && !Array.isArray(shape))
    throw invalid("tensor", "the second argument is the shape, an array or undefined; options come third");
  const { dtype, bytes } = encode("tensor", data, options?.dtype);
  const view = denseView(dtype, checkShape("tensor", shape ?? [data.length]));
  if (sizeBytesOf(view) === bytes.length) return { view, bytes };
  throw invalid(
    "tensor",
    `the shape ${formatShape(view.shape)} has ${elementCount(view.shape)} elements, and the data has ${data.length}`,
  );
}

/** The type that `runtime.tensor` would give, with no device. It throws what that would throw on any device. */
export function inferDataType(
  data: ArrayLike<number | boolean>,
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
