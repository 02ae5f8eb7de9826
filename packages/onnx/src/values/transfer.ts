// Between the host and the device.

import type { Runtime, Tensor } from "@samebit/core";
import { quoted, unsupported } from "../errors.js";
import { deviceType, isKnown, type HostData, type Known, type TensorValue } from "./value.js";

/** The first value that no device can hold. */
export function pastInt32(data: HostData): bigint | undefined {
  return data instanceof BigInt64Array ? data.find((value) => BigInt.asIntN(32, value) !== value) : undefined;
}

export function checkFitsDevice({ data }: Known, name?: string): void {
  const large = pastInt32(data);
  if (large === undefined) return;
  const place = name === undefined ? "" : ` in ${quoted(name)}`;
  throw unsupported(`the i64 value ${large}${place} is needed on the device, which holds i64 in 32 bits`);
}

export function upload(runtime: Runtime, value: Known, name?: string): Tensor {
  checkFitsDevice(value, name);
  return runtime.tensor(value.data, value.shape, { dtype: deviceType(value.type) });
}

export const tensorOf = (runtime: Runtime, value: TensorValue, name?: string): Tensor =>
  value.tensor ?? upload(runtime, value as Known, name);

export async function read(value: TensorValue): Promise<Known> {
  if (isKnown(value)) return value;
  const data = await (value.tensor as Tensor).read();
  return { ...value, data: value.type === "i64" ? BigInt64Array.from(data, BigInt) : data };
}
