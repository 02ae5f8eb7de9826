// Checks what a program gives a model against what the model declares.

import type { Runtime, Tensor, TypedData } from "@samebit/core";
import { invalidInput, quoted } from "./errors.js";
import type { Dimension, ValueInfo } from "./format/graph.js";
import { storedKnown } from "./format/stored.js";
import { MAX_RANK } from "./format/tensors.js";
import { deviceType, elementCount, formatShape, HOST_ARRAYS, known, onDevice } from "./values/value.js";
import type { ElementType, TensorValue, Value } from "./values/value.js";

/**
 * Flat, row-major values on the host, in the typed array of the input's type. An i64 input takes a `BigInt64Array`
 * or an `Int32Array`. An f16 or bf16 input takes the bits, in a `Uint16Array`.
 */
export interface HostTensor {
  readonly shape: readonly number[];
  readonly data: TypedData;
}

/** A sequence is an array, and an empty optional is `null`. */
export type ModelInput = Tensor | HostTensor | readonly (Tensor | HostTensor)[] | null;

function expected({ type, shape, isSequence }: ValueInfo): string {
  const lengths = shape?.map((length) => (typeof length === "string" ? quoted(length) : (length ?? "any")));
  const held = type === "i64" ? "i64 (an i32 tensor)" : (type ?? "a tensor");
  return `${isSequence ? "an array, each " : ""}${held}${lengths ? ` of shape ${formatShape(lengths)}` : ""}`;
}

const refusal = (info: ValueInfo, given: string): Error =>
  invalidInput(`the input ${quoted(info.name)} must be ${expected(info)}, and is ${given}`);

function fromHost(info: ValueInfo, { shape, data }: HostTensor): TensorValue {
  const [type, kind] = [info.type as ElementType, data[Symbol.toStringTag]];
  if (
    !shape.every((length) => Number.isSafeInteger(length) && length >= 0) ||
    elementCount(shape) !== data.length
  )
    throw refusal(info, `${data.length} values for the shape ${formatShape(shape)}`);
  if (shape.length > MAX_RANK)
    throw refusal(info, `of ${shape.length} axes, where a tensor has at most ${MAX_RANK}`);
  if (type === "i64" && kind === "Int32Array") return known(type, [...shape], data);
  const isBits = type === "f16" || type === "bf16";
  if (!info.type || kind !== (isBits ? Uint16Array : HOST_ARRAYS[type]).name)
    throw refusal(info, `a ${kind}`);
  if (type === "bool" && data.some((value) => value > 1)) throw refusal(info, "not all 0 and 1");
  if (isBits)
    return storedKnown({
      type,
      shape: [...shape],
      bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
    });
  // A copy, since the caller may refill its array while the run waits for a read.
  return { type, shape: [...shape], data: new HOST_ARRAYS[type](data as never) };
}

function fromDevice(info: ValueInfo, tensor: Tensor, runtime: Runtime): TensorValue {
  const type = (info.type ?? tensor.dtype) as ElementType;
  if (tensor.disposed) throw invalidInput(`the input ${quoted(info.name)} was disposed`);
  if (tensor.runtime !== runtime)
    throw invalidInput(`the input ${quoted(info.name)} is on another runtime than the model`);
  if (tensor.dtype !== deviceType(type))
    throw refusal(info, `${tensor.dtype} of shape ${formatShape(tensor.shape)}`);
  return onDevice(tensor, type);
}

function suits(shape: readonly number[], declared: readonly Dimension[]): boolean {
  // Programs written for onnxruntime often give a scalar the shape [1], which it accepts.
  if (declared.length === 0) return elementCount(shape) === 1;
  return (
    declared.length === shape.length &&
    declared.every((length, axis) => typeof length !== "number" || length === shape[axis])
  );
}

function tensorValue(info: ValueInfo, given: unknown, runtime: Runtime): TensorValue {
  const { shape, data, read } = (given ?? {}) as Partial<HostTensor & Pick<Tensor, "read">>;
  if (!Array.isArray(shape) || !(read ?? ArrayBuffer.isView(data)))
    throw refusal(info, "neither a tensor nor { shape, data }");
  const value = read ? fromDevice(info, given as Tensor, runtime) : fromHost(info, given as HostTensor);
  if (info.shape && !suits(value.shape, info.shape))
    throw refusal(info, `of shape ${formatShape(value.shape)}`);
  return value;
}

/** In the order of `infos`. `constants` are the names of the file's initializers. */
export function checkInputs(
  infos: readonly ValueInfo[],
  constants: ReadonlySet<string>,
  inputs: Readonly<Record<string, ModelInput>>,
  runtime: Runtime,
): Value[] {
  const listed = (): string =>
    `The model takes:${infos.map((info) => `\n- ${quoted(info.name)}: ${expected(info)}`).join("") || " nothing"}`;
  const given = new Map<string, unknown>(Object.entries((inputs as typeof inputs | undefined) ?? {}));
  const names = new Set(infos.map(({ name }) => name));
  const unknown = [...given.keys()].find((name) => !names.has(name));
  if (unknown !== undefined && constants.has(unknown))
    throw invalidInput(`${quoted(unknown)} has a value in the file, which a run cannot replace. ${listed()}`);
  if (unknown !== undefined) throw invalidInput(`there is no input ${quoted(unknown)}. ${listed()}`);
  return infos.map((info) => {
    const input = given.get(info.name) ?? null;
    if (input === null && info.isOptional) return null;
    if (input === null) throw invalidInput(`the input ${quoted(info.name)} is missing. ${listed()}`);
    if (!info.isSequence) return tensorValue(info, input, runtime);
    if (!Array.isArray(input)) throw refusal(info, "not an array");
    return input.map((item) => tensorValue(info, item, runtime));
  });
}
