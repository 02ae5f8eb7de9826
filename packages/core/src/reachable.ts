// Walks the values that a program hands over, through any kind of object.

export type Bytes = ArrayBufferView | ArrayBuffer;

export const isBytes = (value: unknown): value is Bytes =>
  ArrayBuffer.isView(value) || value instanceof ArrayBuffer;

export const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isBytes(value);

function partsOf(value: object): unknown[] {
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return [...value].flat();
  const parts = Object.values(value) as unknown[];
  // The keys of a long array would be slow to make, and say nothing.
  return Array.isArray(value) && parts.length === value.length ? parts : parts.concat(Object.keys(value));
}

/**
 * The values, and then all that can be reached from them through maps, sets and enumerable properties. Keys and each
 * container's count of parts are listed too, so equal lists mean equal structures. `isOpaque` objects are not entered.
 */
export function reachable(
  values: readonly unknown[],
  isOpaque: (value: object) => boolean,
): readonly unknown[] {
  const isEntered = (value: unknown): value is object => isContainer(value) && !isOpaque(value);
  if (!values.some(isEntered)) return values;
  const all = [...values];
  const seen = new Set<object>();
  // An array's iterator also reaches what is added on the way.
  for (const value of all) {
    if (!isEntered(value) || seen.has(value)) continue;
    seen.add(value);
    const parts = partsOf(value);
    all.push(parts.length);
    for (const part of parts) all.push(part);
  }
  return all;
}
