// The order of every sum along an axis. It is a stored format, written out in docs/reductions.md.
//
// A segment is an array of [32 blocks][8 steps][32 lanes]. It is summed over its steps, then its blocks,
// then its lanes, each in index order from +0. The sums of several segments are an axis in turn.
//
// Lanes come last, so a processor leaves its vectors only once in a segment. Eight invocations of a GPU
// read a step as one 128-byte line, and 256 of them hold a segment in 32 registers each.

export const LANES = 32;
export const STEPS = 8;
export const BLOCK = LANES * STEPS;
export const SEGMENT = BLOCK * 32;

export function segmentCount(length: number): number {
  return Math.ceil(length / SEGMENT);
}
