// Reads images between their elements, at coordinates that are on the device.

import {
  abs,
  add,
  cast,
  clamp,
  floor,
  greaterEqual,
  less,
  logicalAnd,
  minimum,
  multiply,
} from "@samebit/core";
import { remainder, reshape, round, subtract, sum, takeAlongAxis, where, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount } from "../../values/value.js";
import type { Floats, Indices } from "../types.js";
import { OUTSIDE } from "./window.js";

export interface Sampler {
  readonly mode: "nearest" | "linear" | "cubic";
  /** What lies past an edge. `reflect` mirrors about the edge's element, and `symmetric` repeats that element too. */
  readonly padding: "zeros" | "edge" | "reflect" | "symmetric";
  readonly cubicCoefficient: number;
}

/** Each is `[batch, taps, points]`. */
interface Taps {
  readonly indices: Indices;
  readonly weights: Floats | undefined;
  /** Left out where every tap has an element. */
  readonly isInside: Tensor<"bool"> | undefined;
}

/** The cubic of Keys, up to a distance of 2. */
function cubic(distance: Floats, a: number): Floats {
  const near = distance
    .mul(a + 2)
    .sub(a + 3)
    .mul(distance)
    .mul(distance)
    .add(1);
  const far = distance.sub(1).mul(a).mul(distance.sub(2)).mul(distance.sub(2));
  return where(less(distance, 1), near, far);
}

function padded(indices: Indices, length: number, padding: Sampler["padding"]): Indices {
  if (padding === "zeros" || padding === "edge" || length === 1) return clamp(indices, 0, length - 1);
  const period = padding === "reflect" ? 2 * (length - 1) : 2 * length;
  const phase = remainder(indices, period);
  return minimum(phase, subtract(padding === "reflect" ? period : period - 1, phase));
}

function tapsAlong(given: Floats, length: number, { mode, padding, cubicCoefficient }: Sampler): Taps {
  // Nothing changes further out, and an infinite coordinate would have no fraction.
  const coordinates = padding === "zeros" || padding === "edge" ? clamp(given, -2, length + 1) : given;
  const base = mode === "nearest" ? round(coordinates) : floor(coordinates);
  const steps = { nearest: [0], linear: [0, 1], cubic: [-1, 0, 1, 2] }[mode];
  const offsets = given.runtime.tensor(steps, [steps.length, 1], { dtype: given.dtype });
  const indices = cast(add(base, offsets), "i32");
  const distance = (): Floats => abs(subtract(subtract(coordinates, base), offsets));
  return {
    indices: padded(indices, length, padding),
    weights:
      mode === "nearest"
        ? undefined
        : mode === "linear"
          ? subtract(1, distance())
          : cubic(distance(), cubicCoefficient),
    isInside: padding === "zeros" ? logicalAnd(greaterEqual(indices, 0), less(indices, length)) : undefined,
  };
}

/** Joins each tap of `outer` with each of `inner`. */
function crossed<T extends Tensor>(outer: T, inner: T, join: (outer: T, inner: T) => T): T {
  const [[batch = 0, first = 0, points = 0], [, second = 0]] = [outer.shape, inner.shape];
  const joined = join(
    reshape(outer, [batch, first, 1, points]) as T,
    reshape(inner, [batch, 1, second, points]) as T,
  );
  return reshape(joined, [batch, first * second, points]) as T;
}

/**
 * Gives `[batch, channels, points]`. Each spatial axis has `coordinates` of `[batch, 1, points]`, in elements. A tap's
 * weight is the product of its axes' from the first, and the weighted taps are added by `sum` in row-major order.
 */
export function sample(x: Floats, coordinates: readonly Floats[], sampler: Sampler): Floats {
  const [batch = 0, channels = 0, ...lengths] = x.shape;
  if (lengths.includes(0)) throw invalidInput("its images are empty");
  const { indices, weights, isInside } = coordinates
    .map((along, axis) => tapsAlong(along, lengths[axis] ?? 0, sampler))
    .reduce((outer, inner, axis) => ({
      indices: crossed(outer.indices, inner.indices, (a, b) => add(multiply(a, lengths[axis] ?? 0), b)),
      weights: outer.weights && inner.weights && crossed<Floats>(outer.weights, inner.weights, multiply),
      isInside: outer.isInside && inner.isInside && crossed(outer.isInside, inner.isInside, logicalAnd),
    }));
  const [, taps = 0, points = 0] = indices.shape;
  const places = reshape(isInside ? where(isInside, indices, OUTSIDE) : indices, [batch, 1, taps * points]);
  const values = takeAlongAxis(reshape(x, [batch, channels, elementCount(lengths)]), places, {
    outOfRange: "zero",
  });
  if (!weights) return values;
  return sum(
    multiply(reshape(values, [batch, channels, taps, points]), reshape(weights, [batch, 1, taps, points])),
    2,
  );
}
