// The block of 32-bit words that a launch gives a compiled kernel.

import type { Kernel, Size3 } from "@samebit/kernel/ir";

export const GRID_X_OFFSET_BYTES = 0;
export const GRID_Y_OFFSET_BYTES = 4;

export const bufferOffsetBytes = (binding: number): number => 8 + 4 * binding;

export function scalarOffsetBytes(kernel: Kernel, word: number): number {
  return bufferOffsetBytes(kernel.buffers.length) + 4 * word;
}

export function parameterWords(
  grid: Size3,
  addresses: readonly number[],
  scalars: ArrayLike<number>,
): number[] {
  const words = new Array<number>(2 + addresses.length + scalars.length);
  words[0] = grid[0];
  words[1] = grid[1];
  for (let at = 0; at < addresses.length; at++) words[2 + at] = addresses[at] ?? 0;
  for (let at = 0; at < scalars.length; at++) words[2 + addresses.length + at] = scalars[at] ?? 0;
  return words;
}
