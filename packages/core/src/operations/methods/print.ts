// A tensor's text, as NumPy's `print` lays an array out.

import { elementCount } from "@samebit/generators";
import type { Tensor } from "../../tensor/tensor.js";
import { NO_READING, refuseWhileTracing } from "../../tensor/tracer.js";
import { concat, slice } from "../layout/index.js";
import { formatElements, formatScalar } from "./number-text.js";

const LINE_WIDTH = 75;
const MAX_WHOLE = 1000;
/** Of a larger tensor, so many are shown at each end of an axis. */
const EDGE_ITEMS = 3;

function readCorners(x: Tensor, isCut: readonly boolean[]): ReturnType<Tensor["read"]> {
  const made: Tensor[] = [];
  let corners = x;
  try {
    for (const axis of isCut.keys()) {
      if (!isCut[axis]) continue;
      const ends = [slice(corners, { axis, end: EDGE_ITEMS }), slice(corners, { axis, start: -EDGE_ITEMS })];
      made.push(...ends, (corners = concat(ends, { axis })));
    }
    return corners.read();
  } finally {
    for (const tensor of made) tensor.dispose();
  }
}

function wrapped(words: readonly string[], indent: string, width: number): string {
  const lines = [""];
  for (const word of words) {
    const line = lines.pop() ?? "";
    if (line === "") lines.push(word);
    else if (indent.length + line.length + 1 + word.length > width) lines.push(line.trimEnd(), word);
    else lines.push(`${line} ${word}`);
  }
  return lines.join(`\n${indent}`);
}

function layOut(
  cells: readonly string[],
  shape: readonly number[],
  isCut: readonly boolean[],
  axis = 0,
): string {
  const [indent, size] = [" ".repeat(axis + 1), elementCount(shape.slice(axis + 1))];
  const isLast = axis === shape.length - 1;
  const parts = isLast
    ? [...cells]
    : Array.from({ length: shape[axis] ?? 0 }, (_, at) =>
        layOut(cells.slice(at * size, (at + 1) * size), shape, isCut, axis + 1),
      );
  if (isCut[axis]) parts.splice(EDGE_ITEMS, 0, "...");
  const gap = "\n".repeat(shape.length - axis - 1) + indent;
  return `[${isLast ? wrapped(parts, indent, LINE_WIDTH - shape.length) : parts.join(gap)}]`;
}

async function textOf(x: Tensor): Promise<string> {
  const isCut = x.shape.map((length) => x.size > MAX_WHOLE && length > 2 * EDGE_ITEMS);
  const values = Array.from(await readCorners(x, isCut));
  if (x.size === 0) return "[]";
  if (x.shape.length === 0) return formatScalar(x.dtype, values[0] ?? 0);
  const shown = x.shape.map((length, axis) => (isCut[axis] ? 2 * EDGE_ITEMS : length));
  return layOut(formatElements(x.dtype, values), shown, isCut);
}

export function format(this: Tensor): Promise<string> {
  refuseWhileTracing("format", NO_READING, format);
  return textOf(this);
}

export function print(this: Tensor): Promise<void> {
  refuseWhileTracing("print", NO_READING, print);
  return textOf(this).then((text) => console.log(text));
}
