import type { View } from "@samebit/generators";

interface Run {
  length: number;
  readonly denseStride: number;
  readonly stride: number;
  /** The furthest place along it that is read. */
  reach: number;
}

/** The view's axes, innermost first, merged where it steps through them evenly. */
function runsOf({ shape, strides }: View): Run[] {
  const runs: Run[] = [];
  let denseStride = 1;
  for (const [axis, length] of [...shape.entries()].reverse()) {
    if (length === 1) continue;
    const [inner, stride = 0] = [runs.at(-1), strides[axis]];
    if (inner && stride === inner.stride * inner.length) inner.length *= length;
    else runs.push({ length, denseStride, stride, reach: 0 });
    denseStride *= length;
  }
  return runs;
}

/**
 * `read` is a view of a dense copy of `source`. This gives the same elements in the source's own memory, if
 * strides can say so. They can when each axis of `read` stays within one run of the source's axes.
 */
export function viewThrough(read: View, source: View): View | undefined {
  const runs = runsOf(source);
  let { offset } = source;
  for (const run of runs) {
    run.reach = Math.floor(read.offset / run.denseStride) % run.length;
    offset += run.reach * run.stride;
  }
  const strides: number[] = [];
  for (const [axis, length] of read.shape.entries()) {
    const denseStride = length > 1 ? (read.strides[axis] ?? 0) : 0;
    if (denseStride === 0) {
      strides.push(0);
      continue;
    }
    const run = runs.findLast((one) => one.denseStride <= denseStride);
    if (!run || denseStride % run.denseStride !== 0) return undefined;
    const step = denseStride / run.denseStride;
    run.reach += (length - 1) * step;
    if (run.reach >= run.length) return undefined;
    strides.push(step * run.stride);
  }
  return { type: source.type, shape: read.shape, strides, offset };
}
