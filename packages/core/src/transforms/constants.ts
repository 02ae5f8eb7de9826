// A trace holds for the constants that it was made with. A program may change an object or refill an array between
// calls, so those are compared by what they hold too.

import { isTensor } from "../tensor/tensor.js";

type Bytes = ArrayBufferView | ArrayBuffer;

const isBytes = (value: unknown): value is Bytes => ArrayBuffer.isView(value) || value instanceof ArrayBuffer;

/** As words where it can be, which are four times as fast to compare. */
function elementsOf(value: Bytes): Int32Array | Uint8Array {
  const { buffer, byteOffset, byteLength } = ArrayBuffer.isView(value) ? value : new Uint8Array(value);
  return (byteOffset | byteLength) % 4 === 0
    ? new Int32Array(buffer, byteOffset, byteLength / 4)
    : new Uint8Array(buffer, byteOffset, byteLength);
}

/** A typed array or a buffer at one moment. */
class Contents {
  readonly #kind: unknown;
  readonly #elements: Int32Array | Uint8Array;

  constructor(value: Bytes) {
    this.#kind = value.constructor;
    this.#elements = elementsOf(value).slice();
  }

  matches(value: unknown): boolean {
    if (!isBytes(value) || value.constructor !== this.#kind) return false;
    const [kept, elements] = [this.#elements, elementsOf(value)];
    if (elements.length !== kept.length || elements.byteLength !== kept.byteLength) return false;
    for (let at = 0; at < kept.length; at++) if (kept[at] !== elements[at]) return false;
    return true;
  }
}

/** A copy of a typed array or a buffer, which each call would have made anew. */
export function unshared(value: unknown): unknown {
  return isBytes(value) ? structuredClone(value) : value;
}

export const hasParts = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isTensor(value) && !isBytes(value);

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
  const kept = withParts(values).map((value) => (isBytes(value) ? new Contents(value) : value));
  return (others) =>
    others.length === kept.length &&
    kept.every((value, at) =>
      value instanceof Contents ? value.matches(others[at]) : Object.is(value, others[at]),
    );
}
