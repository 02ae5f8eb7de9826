// A tensor's bytes in the file, as values.

import type { TypedData } from "@samebit/core";
import { HOST_ARRAYS, type ElementType, type HostData, type Known } from "../values/value.js";
import type { StoredTensor } from "./graph.js";

/** f16 and bf16 are their bits. It shares the bytes where they are aligned. */
export function storedData(stored: StoredTensor): TypedData {
  const [type, bytes] = [stored.type, stored.bytes.subarray()];
  if (type === "bool") return bytes.map((byte) => Math.min(byte, 1));
  const Stored = type === "f16" || type === "bf16" ? Uint16Array : HOST_ARRAYS[type as ElementType];
  const aligned = bytes.byteOffset % Stored.BYTES_PER_ELEMENT === 0 ? bytes : new Uint8Array(bytes);
  return new Stored(
    aligned.buffer as ArrayBuffer,
    aligned.byteOffset,
    bytes.length / Stored.BYTES_PER_ELEMENT,
  );
}

function widenF16(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const finite = (exponent === 0 ? fraction : (fraction + 1024) * (1 << (exponent - 1))) / (1 << 24);
  const magnitude = exponent < 31 ? finite : fraction === 0 ? Infinity : NaN;
  return bits >> 15 ? -magnitude : magnitude;
}

/** A copy. Its type must be supported. */
export function storedKnown(stored: StoredTensor): Known {
  const [type, shape, data] = [stored.type as ElementType, stored.shape, storedData(stored)];
  if (type === "f16") return { type, shape, data: Float32Array.from(data as Uint16Array, widenF16) };
  if (type !== "bf16") return { type, shape, data: data.slice() as HostData };
  return {
    type,
    shape,
    data: new Float32Array(Uint32Array.from(data as Uint16Array, (bits) => bits << 16).buffer),
  };
}
