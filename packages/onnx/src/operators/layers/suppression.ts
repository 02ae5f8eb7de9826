// The size of the result depends on values, and each choice on those before it, so this runs on the host. Every step is
// rounded to f32.

import { invalidInput } from "../../errors.js";
import { read } from "../../values/transfer.js";
import { onDevice, type Value } from "../../values/value.js";
import type { Call } from "../call.js";
import { shapeAs } from "./checks.js";

const f32 = Math.fround;

interface Box {
  readonly top: number;
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
  readonly area: number;
}

function boxOf([a = 0, b = 0, c = 0, d = 0]: Float32Array, isCentred: boolean): Box {
  const [top = 0, left = 0, bottom = 0, right = 0] = isCentred
    ? [b - f32(d / 2), a - f32(c / 2), b + f32(d / 2), a + f32(c / 2)].map(f32)
    : [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
  return { top, left, bottom, right, area: f32(f32(bottom - top) * f32(right - left)) };
}

/** The area of the intersection over that of the union. */
function overlap(a: Box, b: Box): number {
  const height = f32(Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
  const width = f32(Math.min(a.right, b.right) - Math.max(a.left, b.left));
  if (!(height > 0 && width > 0)) return 0;
  const shared = f32(height * width);
  return f32(shared / f32(f32(a.area + b.area) - shared));
}

/** From the highest score. Of equal scores the first comes first, and a NaN is never chosen. */
function ranked(scores: Float32Array, threshold: number | undefined): number[] {
  const passing: number[] = [];
  for (let at = 0; at < scores.length; at++) {
    const score = scores[at] ?? NaN;
    if (threshold === undefined ? !Number.isNaN(score) : score > threshold) passing.push(at);
  }
  return passing.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b);
}

async function scalarAt(call: Call, at: number): Promise<number | undefined> {
  const first = call.has(at) ? (await read(call.value(at))).data[0] : undefined;
  return first === undefined ? undefined : Number(first);
}

export async function nonMaxSuppression(call: Call): Promise<Value[]> {
  const [batch = 0, count = 0] = shapeAs(call, 0, ["batch", "boxes", 4]);
  const [, classes = 0] = shapeAs(call, 1, [batch, "classes", count]);
  if (call.type(0) !== "f32" || call.type(1) !== "f32")
    throw invalidInput("the boxes and the scores must be f32");
  const [corners, scores] = (await Promise.all(
    [0, 1].map(async (at) => (await read(call.value(at))).data),
  )) as [Float32Array, Float32Array];
  const [most = 0, maxOverlap = 0, minScore] = await Promise.all([2, 3, 4].map((at) => scalarAt(call, at)));
  if (!(maxOverlap >= 0 && maxOverlap <= 1))
    throw invalidInput(`iou_threshold must be from 0 to 1, not ${maxOverlap}`);
  const isCentred = call.attributes.flag("center_point_box");

  const rows: number[] = [];
  for (let line = 0; count > 0 && line < batch * classes; line++) {
    const image = Math.floor(line / classes);
    const chosen: Box[] = [];
    for (const at of ranked(scores.subarray(line * count, (line + 1) * count), minScore)) {
      if (chosen.length >= most) break;
      const box = boxOf(corners.subarray(4 * (image * count + at), 4 * (image * count + at + 1)), isCentred);
      if (chosen.some((other) => overlap(box, other) > maxOverlap)) continue;
      chosen.push(box);
      rows.push(image, line % classes, at);
    }
  }
  return [onDevice(call.runtime.tensor(Int32Array.from(rows), [rows.length / 3, 3]), "i64")];
}
