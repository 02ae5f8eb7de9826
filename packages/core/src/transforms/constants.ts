// A trace holds for the constants that it was made with. A program may change an object or refill an array between
// calls, so those are compared by what they hold too.

import { isTensor } from "../tensor/tensor.js";

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A typed array at one moment. */
class Contents {
  readonly #kind: unknown;
  readonly #bytes: Uint8Array;

  constructor(array: ArrayBufferView) {
    this.#kind = array.constructor;
    this.#bytes = bytesOf(array).slice();
  }

  matches(value: unknown): boolean {
    if (!ArrayBuffer.isView(value) || value.constructor !== this.#kind) return false;
    const bytes = bytesOf(value);
    return bytes.length === this.#bytes.length && bytes.every((byte, at) => byte === this.#bytes[at]);
  }
}

const hasParts = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isTensor(value) && !ArrayBuffer.isView(value);

/** The values, and then all that can be reached from them through maps, sets and enumerable properties. */
export function withParts(values: readonly unknown[]): readonly unknown[] {
  if (!values.some(hasParts)) return values;
  const all = [...values];
  const seen = new Set<object>();
  // An array's iterator also reaches what is added on the way.
  for (const value of all) {
    if (!hasParts(value) || seen.has(value)) continue;
    seen.add(value);
    const entries: Iterable<[unknown, unknown]> =
      value instanceof Map || value instanceof Set ? value.entries() : Object.entries(value);
    for (const [key, part] of entries) all.push(key, part);
  }
  return all;
}

/** Gives a test of whether other values, with their parts, are as these are now. */
export function matcherOf(values: readonly unknown[]): (others: readonly unknown[]) => boolean {
  const kept = withParts(values).map((value) => (ArrayBuffer.isView(value) ? new Contents(value) : value));
  return (others) =>
    others.length === kept.length &&
    kept.every((value, at) =>
      value instanceof Contents ? value.matches(others[at]) : Object.is(value, others[at]),
    );
}
