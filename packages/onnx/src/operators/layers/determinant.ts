import { abs, arange, argmax, divide, equal, multiply, negative, ones, reshape, slice } from "@samebit/core";
import { subtract, takeAlongAxis, where, type Tensor } from "@samebit/core";
import { invalidInput, OnnxError } from "../../errors.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import type { Floats } from "../types.js";
import { narrowed, wideAt } from "./floats.js";

/** Each column adds a few launches to the trace. */
const MAX_ORDER = 512;

const first = (x: Floats, axis: number): Floats => slice(x, { axis, end: 1 });
const others = (x: Floats, axis: number): Floats => slice(x, { axis, start: 1 });

/** The product of the pivots of Gaussian elimination. A pivot is the first of its column's largest magnitudes. */
export function determinant(call: Call): Tensor {
  const shape = call.shape(0);
  const [batch, order = 0] = [shape.slice(0, -2), shape.at(-1)];
  if (shape.length < 2 || shape.at(-2) !== order)
    throw invalidInput(`the input is ${formatShape(shape)}, and its matrices must be square`);
  if (order > MAX_ORDER)
    throw new OnnxError("too-large", `a matrix has ${order} rows, and the limit is ${MAX_ORDER}`);
  let rest = reshape(wideAt(call, 0), [elementCount(batch), order, order]);
  let result = ones(call.runtime, [elementCount(batch), 1, 1], { dtype: rest.dtype });
  for (let left = order; left > 0; left--) {
    const place = argmax(abs(first(rest, 2)), { axis: 1, keepDims: true });
    const row = takeAlongAxis(rest, place, { axis: 1, outOfRange: "clamp" });
    const pivot = first(row, 2);
    result = multiply(result, where(equal(place, 0), pivot, negative(pivot)));
    const places = reshape(arange(call.runtime, { start: 1, end: left }), [left - 1, 1]);
    const below = where(equal(places, place), first(rest, 1), others(rest, 1));
    const multipliers = divide(first(below, 2), where(equal(pivot, 0), 1, pivot));
    rest = subtract(others(below, 2), multiply(multipliers, others(row, 2)));
  }
  return reshape(narrowed(call, result), batch);
}
