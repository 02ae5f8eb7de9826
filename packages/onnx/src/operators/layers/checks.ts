import { damaged, invalidInput, OnnxError, quoted } from "../../errors.js";
import type { Node } from "../../format/graph.js";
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

/** What a text attribute stands for. One that is not listed makes the file invalid. */
export function choice<T>(
  { attributes }: Call | Node,
  name: string,
  otherwise: string,
  meanings: Readonly<Record<string, T>>,
): T {
  const text = attributes.text(name, otherwise);
  if (Object.hasOwn(meanings, text)) return meanings[text] as T;
  throw damaged(`${name} must be one of ${Object.keys(meanings).join(", ")}, not ${quoted(text)}`);
}

/** As an operator's `refuse`: reads its attributes at load, so that a bad one is found before any run. */
export const reading =
  (read: (node: Node) => unknown) =>
  (node: Node): undefined =>
    void read(node);

export function axisOf(given: number, rank: number): number {
  if (given < -rank || given >= rank)
    throw invalidInput(`there is no axis ${given} in a tensor of rank ${rank}`);
  return given < 0 ? given + rank : given;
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
