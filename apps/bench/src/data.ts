// The operands, and the f64 reference that every contender's result is checked against. A value is a function
// of its place, so no array crosses between processes. `python/peer.py` makes the same values.

import type { DataType, Task } from "./protocol.js";

/** Values repeat with this prime period, so that gigabytes can be filled by copying. */
export const PERIOD = 1_048_573;
const STEPS: Record<DataType, number> = { f32: 2 ** 23, f16: 2 ** 10, i8: 2 ** 7 };

/** Uniform in [−1, 1) and exact in the type; for i8, in [−128, 128). */
export function valueAt(operand: 0 | 1, place: number, dtype: DataType = "f32"): number {
  let word = (place % PERIOD) + operand * PERIOD;
  for (const factor of [0x45d9f3b, 0x45d9f3b, 1]) word = Math.imul(word ^ (word >>> 16), factor);
  const steps = Math.floor((word / 2 ** 31) * STEPS[dtype]);
  return dtype === "i8" ? steps : steps / STEPS[dtype];
}

export function operandValues(operand: 0 | 1, count: number, dtype?: DataType): Float32Array<ArrayBuffer> {
  const values = new Float32Array(count);
  for (let place = 0; place < Math.min(count, PERIOD); place++)
    values[place] = valueAt(operand, place, dtype);
  for (let filled = PERIOD; filled < count; filled *= 2) values.copyWithin(filled, 0, filled);
  return values;
}

/** Places spread over the result, its last one included. */
export function samplePlaces(task: Task): number[] {
  const size = task.m * ("n" in task ? task.n : 1);
  return Array.from({ length: 32 }, (_, at) => size - 1 - Math.floor(((at * 0.6180339887) % 1) * size));
}

function sumOver(count: number, term: (at: number) => number): number {
  let sum = 0;
  for (let at = 0; at < count; at++) sum += term(at);
  return sum;
}

/** `undefined` for a program, whose runs are compared with each other instead. */
export function referenceAt(task: Task, place: number): number | undefined {
  switch (task.kind) {
    case "product": {
      const { m, n, k, dtype, transposeA, transposeB, exponent = 0 } = task;
      const [row, column] = [Math.floor(place / n), place % n];
      const a = (at: number): number => valueAt(0, transposeA ? at * m + row : row * k + at, dtype);
      const b = (at: number): number => valueAt(1, transposeB ? column * k + at : at * n + column, dtype);
      return sumOver(k, (at) => a(at) * b(at)) * 4 ** exponent;
    }
    case "search":
      return referenceAt({ ...task, kind: "product", n: 1 }, place);
    case "softmax": {
      const start = place - (place % task.n);
      return Math.exp(valueAt(0, place)) / sumOver(task.n, (at) => Math.exp(valueAt(0, start + at)));
    }
    case "copy":
      return valueAt(0, place);
    default:
      return undefined;
  }
}

/** ‖result − reference‖ / ‖reference‖ over the samples. */
export function errorOf(task: Task, samples: readonly (readonly [number, number])[]): number | undefined {
  const pairs = samples.map(([place, value]) => ({ value, exact: referenceAt(task, place) }));
  if (pairs.some(({ exact }) => exact === undefined)) return undefined;
  const errors = pairs.map(({ value, exact = NaN }) => value - exact);
  return Math.hypot(...errors) / Math.hypot(...pairs.map(({ exact = NaN }) => exact));
}
