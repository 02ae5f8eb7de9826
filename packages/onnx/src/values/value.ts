// What flows between nodes, as plain data that `compile` can take and give.

import { reshape, type DataOf, type DType, type Tensor } from "@samebit/core";

/** On a device, i64 is held as i32. */
export type ElementType = DType | "i64";

/** Row-major. i64 is exact, and f16 and bf16 are widened. */
export type HostData = DataOf<DType> | BigInt64Array<ArrayBuffer>;

/** It is on the device, or known on the host, or both. */
export interface TensorValue {
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly tensor?: Tensor;
  readonly data?: HostData;
}

export interface Known extends TensorValue {
  readonly data: HostData;
}

export type Sequence = readonly TensorValue[];

/** An optional is its content, or `null`. */
export type Value = TensorValue | Sequence | null;

export const HOST_ARRAYS = {
  f64: Float64Array,
  f32: Float32Array,
  f16: Float32Array,
  bf16: Float32Array,
  i64: BigInt64Array,
  i32: Int32Array,
  u32: Uint32Array,
  i8: Int8Array,
  u8: Uint8Array,
  bool: Uint8Array,
} as const;

export const isElementType = (name: string): name is ElementType => Object.hasOwn(HOST_ARRAYS, name);
export const isSequence = (value: Value | undefined): value is Sequence => Array.isArray(value);
export const isKnown = (value: TensorValue): value is Known => value.data !== undefined;

export const deviceType = (type: ElementType): DType => (type === "i64" ? "i32" : type);
export const elementCount = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);
export const formatShape = (shape: readonly (number | string)[]): string => `[${shape.join(", ")}]`;

export const onDevice = (tensor: Tensor, type: ElementType = tensor.dtype): TensorValue => ({
  type,
  shape: tensor.shape,
  tensor,
});

/** Integers wrap to the type. Values for f16 and bf16 must be rounded already. */
export function known(
  type: ElementType,
  shape: readonly number[],
  values: ArrayLike<number | bigint>,
): Known {
  const data =
    type === "i64" ? BigInt64Array.from(values, BigInt) : new HOST_ARRAYS[type](Array.from(values, Number));
  return { type, shape, data };
}

export function mapTensors(value: Value, change: (item: TensorValue) => TensorValue): Value {
  return isSequence(value) ? value.map(change) : value && change(value);
}

/** It can then be disposed without regard to what else names the same memory. */
export const withOwnHandles = (value: Value): Value =>
  mapTensors(value, (item) => (item.tensor ? { ...item, tensor: reshape(item.tensor, item.shape) } : item));

export function disposeValue(value: Value | undefined): void {
  if (isSequence(value)) for (const { tensor } of value) tensor?.dispose();
  else value?.tensor?.dispose();
}
