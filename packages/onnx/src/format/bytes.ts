/** Bytes that may still be on disk. A `Uint8Array` will do. What `subarray` gives must not be written to. */
export interface Bytes {
  readonly length: number;
  /** A file reads into `spare`, which is long enough, in place of a new array. */
  subarray(start?: number, end?: number, spare?: Uint8Array): Uint8Array;
}

export const NO_BYTES: Bytes = new Uint8Array();

/** `read` is given a range that is within the length. */
export function lazyBytes(
  length: number,
  read: (start: number, end: number, spare?: Uint8Array) => Uint8Array,
): Bytes {
  return {
    length,
    subarray: (start = 0, end = length, spare) =>
      read(Math.min(start, end, length), Math.min(end, length), spare),
  };
}

export const partOf = (whole: Bytes, offset: number, length: number): Bytes =>
  lazyBytes(length, (start, end, spare) => whole.subarray(offset + start, offset + end, spare));

/** Copies only what is asked for, so the whole is never held twice. */
export function joined(parts: readonly Bytes[]): Bytes {
  if (parts.length <= 1) return parts[0] ?? NO_BYTES;
  let length = 0;
  const ends = parts.map((part) => (length += part.length));
  return lazyBytes(length, (start, end) => {
    let [first, last] = [0, parts.length - 1];
    while (first < last) {
      const middle = (first + last) >> 1;
      if ((ends[middle] as number) > start) last = middle;
      else first = middle + 1;
    }
    const result = new Uint8Array(end - start);
    for (let [at, position] = [first, start]; position < end; at++) {
      const offset = ends[at - 1] ?? 0;
      const piece = (parts[at] as Bytes).subarray(position - offset, end - offset);
      result.set(piece, position - start);
      position += piece.length;
    }
    return result;
  });
}
