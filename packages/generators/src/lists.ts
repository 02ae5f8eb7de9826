// Lists that the generators hold while they write a kernel.

export const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

/** A value that the generator knows to be there. A negative place counts from the end. */
export function pick<T>(values: readonly T[], at: number): T {
  const value = values.at(at);
  if (value === undefined) throw new RangeError(`A list of ${values.length} has no value ${at}`);
  return value;
}
