import { invalidInput, OnnxError } from "../../errors.js";
import { formatShape } from "../../values/value.js";
import type { Call } from "../call.js";

/** The host fills a table while it traces, and the trace keeps it. */
const MAX_TABLE_ELEMENTS = 2 ** 26;

export function checkTable(elements: number): void {
  if (elements > MAX_TABLE_ELEMENTS)
    throw new OnnxError(
      "too-large",
      `it needs a table of ${elements} elements, and the limit is ${MAX_TABLE_ELEMENTS}`,
    );
}

/** Gives an input's shape, which must be as `wanted`. A name there stands for any length. */
export function shapeAs(call: Call, at: number, wanted: readonly (number | string)[]): readonly number[] {
  const shape = call.shape(at);
  const fits = wanted.every((length, axis) => typeof length === "string" || length === shape[axis]);
  if (fits && shape.length === wanted.length) return shape;
  throw invalidInput(`input ${at} is ${formatShape(shape)}, and must be ${formatShape(wanted)}`);
}

export interface Images {
  readonly batch: number;
  readonly channels: number;
  /** Of the spatial axes. */
  readonly lengths: readonly number[];
}

export function imagesOf(shape: readonly number[], leastSpatialAxes = 1): Images {
  const [batch = 0, channels = 0, ...lengths] = shape;
  if (shape.length >= 2 + leastSpatialAxes) return { batch, channels, lengths };
  throw invalidInput(`the input is ${formatShape(shape)}, and must be [batch, channels, ...spatial axes]`);
}

export function positive(name: string, value: number): number {
  if (value >= 1) return value;
  throw invalidInput(`${name} must be at least 1, not ${value}`);
}
