// A trace holds for the constants that it was made with. A program may change an object or refill an array between
// calls, so those are compared by what they hold too.

import { isBytes, reachable, type Bytes } from "../reachable.js";
import { isTensor } from "../tensor/tensor.js";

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

export const withParts = (values: readonly unknown[]): readonly unknown[] => reachable(values, isTensor);

/** Gives a test of whether other values, with their parts, are as these are now. */
export function matcherOf(values: readonly unknown[]): (others: readonly unknown[]) => boolean {
  const kept = withParts(values).map((value) => (isBytes(value) ? new Contents(value) : value));
  return (others) =>
    others.length === kept.length &&
    kept.every((value, at) =>
      value instanceof Contents ? value.matches(others[at]) : Object.is(value, others[at]),
    );
}
