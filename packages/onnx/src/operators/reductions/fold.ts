// Reductions on the host, in the order of core's docs/reductions.md.

import { elementCount, type Known } from "../../values/value.js";
import { stepOf, type Arithmetic } from "../folding/elements.js";
import { foldedCount, fromScalars, scalarsOf, type Scalar } from "../folding/scalars.js";

const LANES = 32;
const BLOCK = 256;
const SEGMENT = 8192;

type Combine = (scalars: readonly Scalar[]) => Scalar;

const chunks = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

function reduceLine(line: readonly Scalar[], combine: Combine): Scalar {
  if (line.length <= LANES) return combine(line);
  if (line.length > SEGMENT)
    return reduceLine(
      chunks(line, SEGMENT).map((segment) => reduceLine(segment, combine)),
      combine,
    );
  const blocks = chunks(line, BLOCK).map((block) => chunks(block, LANES));
  const ofLane = (lane: number): Scalar =>
    combine(blocks.map((steps) => combine(steps.flatMap((step) => step[lane] ?? []))));
  return combine(Array.from({ length: LANES }, (_, lane) => ofLane(lane)));
}

/** Each run of neighbouring axes as `[first, end]`, starting with the last. With no axes, each element is a line. */
function runsOf(axes: readonly number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const axis of axes.toSorted((a, b) => b - a)) {
    const last = runs.at(-1);
    if (last?.[0] === axis + 1) last[0] = axis;
    else runs.push([axis, axis + 1]);
  }
  return runs.length > 0 ? runs : [[0, 0]];
}

/** The axes stay, with a length of 1. `start` is the result for an empty line. */
export function reduceKnown(x: Known, axes: readonly number[], arithmetic: Arithmetic, start: Scalar): Known {
  const step = stepOf(arithmetic, x.type);
  const combine: Combine = (scalars) => scalars.reduce((a, b) => step(a, b), start);
  let [scalars, shape] = [scalarsOf(x), x.shape];
  foldedCount(shape);
  for (const [first, end] of runsOf(axes)) {
    const [source, length, inner] = [
      scalars,
      elementCount(shape.slice(first, end)),
      elementCount(shape.slice(end)),
    ];
    shape = shape.map((own, axis) => (axis >= first && axis < end ? 1 : own));
    scalars = Array.from({ length: foldedCount(shape) }, (_, index) => {
      const offset = (index - (index % inner)) * length + (index % inner);
      return reduceLine(
        Array.from({ length }, (_, at) => source[offset + at * inner] as Scalar),
        combine,
      );
    });
  }
  return fromScalars(x.type, shape, (index) => scalars[index] as Scalar);
}
