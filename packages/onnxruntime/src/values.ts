// Between onnxruntime's tensors and a model's.

import type { Tensor, TypedData } from "@samebit/core";
import { OnnxError, type HostTensor, type ValueInfo } from "@samebit/onnx";
import { Tensor as OrtTensor, type InferenceSession } from "onnxruntime-common";

const ORT_TYPES = new Map<string | undefined, OrtTensor.Type>([
  ["f64", "float64"],
  ["f32", "float32"],
  ["f16", "float16"],
  ["i64", "int64"],
  ["i32", "int32"],
  ["u32", "uint32"],
  ["i8", "int8"],
  ["u8", "uint8"],
  ["bool", "bool"],
]);

export function metadataOf({
  name,
  type,
  shape = [],
  isSequence,
}: ValueInfo): InferenceSession.ValueMetadata {
  const ortType = ORT_TYPES.get(type);
  if (isSequence || !ortType) return { name, isTensor: false };
  return { name, isTensor: true, type: ortType, shape: shape.map((length) => length ?? "") };
}

/** Where the platform has `Float16Array`, onnxruntime holds f16 in one. A model takes the bits. */
export function inputOf({ type, dims, data }: OrtTensor): HostTensor {
  const values = data as TypedData;
  if (type !== "float16") return { shape: dims, data: values };
  return { shape: dims, data: new Uint16Array(values.buffer, values.byteOffset, values.length) };
}

/** Only the model's declaration tells an i64 from an i32, since a device holds both in 32 bits. */
export async function outputOf(info: ValueInfo, value: Tensor | Tensor[] | null): Promise<OrtTensor> {
  if (value === null || Array.isArray(value) || value.dtype === "bf16")
    throw new OnnxError(
      "unsupported",
      `the output ${JSON.stringify(info.name)} is a sequence, an empty optional or bf16, which onnxruntime's API cannot hold`,
    );
  const { dtype, shape } = value;
  if (dtype === "f16")
    return new OrtTensor("float16", new Uint16Array((await value.readBytes()).buffer), shape);
  const data = await value.read();
  if (info.type === "i64" && dtype === "i32")
    return new OrtTensor("int64", BigInt64Array.from(data, BigInt), shape);
  return new OrtTensor(ORT_TYPES.get(dtype) as OrtTensor.Type, data, shape);
}

/** Fills a tensor that the program gave for an output. */
export function copyInto(target: OrtTensor, result: OrtTensor, name: string): OrtTensor {
  const [given, needed] = [target, result].map(({ type, dims }) => `${type} of shape [${dims.join(", ")}]`);
  if (given !== needed)
    throw new OnnxError(
      "invalid-input",
      `the output ${JSON.stringify(name)} is ${needed}, and its tensor is ${given}`,
    );
  (target.data as Uint8Array).set(result.data as Uint8Array);
  return target;
}
