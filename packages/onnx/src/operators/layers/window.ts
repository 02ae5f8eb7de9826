// How a window slides over the spatial axes, from the attributes that convolutions and pools share.

import { damaged, invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import { choice } from "../choice.js";
import { checkTable } from "./checks.js";

/** Along one axis, tap `t` of position `p` is element `p·stride + t·dilation − before`. */
export interface Slide {
  readonly length: number;
  readonly taps: number;
  readonly stride: number;
  readonly dilation: number;
  readonly before: number;
  readonly after: number;
  readonly positions: number;
}

export const autoPadOf = (node: Call | Node): "given" | "none" | "upper" | "lower" =>
  choice(node, "auto_pad", "NOTSET", {
    NOTSET: "given",
    VALID: "none",
    SAME_UPPER: "upper",
    SAME_LOWER: "lower",
    // Some exporters write it for the default.
    "": "given",
  } as const);

/** An attribute with `count` entries, none below `least`. That is also each one's default. */
export function perAxis({ attributes }: Call, name: string, count: number, least: number): readonly number[] {
  const values = attributes.ints(name, []);
  if (values.length === 0) return Array<number>(count).fill(least);
  if (values.length !== count)
    throw invalidInput(`${name} is ${formatShape(values)}, and this input needs ${count} entries`);
  if (values.some((value) => value < least))
    throw damaged(`${name} is ${formatShape(values)}, and must be at least ${least}`);
  return values;
}

export const spanOf = ({ taps, dilation }: Pick<Slide, "taps" | "dilation">): number =>
  (taps - 1) * dilation + 1;

/** An odd element goes at the end only for `SAME_UPPER`. */
export function splitPadding(call: Call, total: number): Pick<Slide, "before" | "after"> {
  const before = (autoPadOf(call) === "upper" ? Math.floor : Math.ceil)(total / 2);
  return { before, after: total - before };
}

/** The attributes of each axis, with the padding that `pads` gives. */
export function stepsOf(
  call: Call,
  lengths: readonly number[],
  window: readonly number[],
): Omit<Slide, "positions">[] {
  const rank = lengths.length;
  if (window.length !== rank || window.some((taps) => taps < 1))
    throw invalidInput(
      `a window of ${formatShape(window)} does not suit the spatial axes ${formatShape(lengths)}`,
    );
  const declared = call.attributes.ints("kernel_shape", window);
  if (declared.join() !== window.join())
    throw invalidInput(
      `kernel_shape is ${formatShape(declared)}, and the weights have ${formatShape(window)}`,
    );
  const [strides, dilations] = [perAxis(call, "strides", rank, 1), perAxis(call, "dilations", rank, 1)];
  const pads = autoPadOf(call) === "given" ? perAxis(call, "pads", 2 * rank, 0) : [];
  return lengths.map((length, axis) => ({
    length,
    taps: window[axis] ?? 1,
    stride: strides[axis] ?? 1,
    dilation: dilations[axis] ?? 1,
    before: pads[axis] ?? 0,
    after: pads[rank + axis] ?? 0,
  }));
}

/** By `auto_pad`, `pads`, `strides`, `dilations` and `ceil_mode`. */
export function slidesOf(call: Call, lengths: readonly number[], window: readonly number[]): Slide[] {
  const isSame = ["upper", "lower"].includes(autoPadOf(call));
  const isCeil = call.attributes.flag("ceil_mode");
  return stepsOf(call, lengths, window).map((step, axis) => {
    const [{ length, stride }, span] = [step, spanOf(step)];
    const same = Math.max((Math.ceil(length / stride) - 1) * stride + span - length, 0);
    const { before, after } = isSame ? splitPadding(call, same) : step;
    const padded = before + length + after;
    const moves = (isCeil ? Math.ceil : Math.floor)((padded - span) / stride);
    // A window that ceil mode adds must start before the padding at the end.
    const positions = isCeil && moves * stride >= before + length ? moves : moves + 1;
    if (positions < 1)
      throw invalidInput(
        `the window spans ${span} elements of axis ${axis + 2}, which has ${padded} with its padding`,
      );
    return { ...step, before, after, positions };
  });
}

export const positionsOf = (slides: readonly Slide[]): number[] => slides.map(({ positions }) => positions);
export const tapsOf = (slides: readonly Slide[]): number[] => slides.map(({ taps }) => taps);

/** As core's options, for one or two axes. */
export function slideOptions(slides: readonly Slide[]): {
  stride: number[];
  dilation: number[];
  padding: [number, number][];
} {
  return {
    stride: slides.map(({ stride }) => stride),
    dilation: slides.map(({ dilation }) => dilation),
    padding: slides.map(({ before, after }) => [before, after]),
  };
}

/** An index that is out of range for every axis. A negative one would count from the end. */
export const OUTSIDE = 2 ** 31 - 1;

/** `[positions, taps]`: the row-major place in an image of each tap, or `OUTSIDE` in the padding. */
export function patchIndices(slides: readonly Slide[]): Int32Array<ArrayBuffer> {
  checkTable(elementCount([...positionsOf(slides), ...tapsOf(slides)]));
  let [table, width] = [Int32Array.of(0), 1];
  for (const { length, taps, stride, dilation, before, positions } of slides) {
    const next = new Int32Array(table.length * positions * taps);
    let at = 0;
    for (let row = 0; row < table.length; row += width)
      for (let position = 0; position < positions; position++)
        for (const outer of table.subarray(row, row + width))
          for (let tap = 0; tap < taps; tap++) {
            const inner = position * stride + tap * dilation - before;
            next[at++] = outer === OUTSIDE || inner < 0 || inner >= length ? OUTSIDE : outer * length + inner;
          }
    [table, width] = [next, width * taps];
  }
  return table;
}
