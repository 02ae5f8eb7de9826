// docs/reductions.md in plain JavaScript, one line at a time. It shares no code with the kernels. Only exp
// and log come from the library, by its elementwise operations, since their polynomials define them.

import { exp, log, type DType, type Runtime } from "../src/index.js";

export type Line = readonly number[];
type Round = (value: number) => number;

export const FLOATS = ["f64", "f32", "f16", "bf16"] as const;

function roundingOf(dtype: DType): Round {
  if (dtype === "f64") return (value) => value;
  if (dtype === "u32" || dtype === "u8") return (value) => value >>> 0;
  return FLOATS.some((type) => type === dtype) ? Math.fround : (value) => value | 0;
}

function cut(line: Line, length: number): Line[] {
  return Array.from({ length: Math.ceil(line.length / length) }, (_, at) =>
    line.slice(at * length, (at + 1) * length),
  );
}

export function sumOf(line: Line, round: Round): number {
  const inOrder = (values: Line): number => values.reduce((total, value) => round(total + value), 0);
  if (line.length > 8192)
    return sumOf(
      cut(line, 8192).map((segment) => sumOf(segment, round)),
      round,
    );
  const blocks = cut(line, 256);
  const lanes = Array.from({ length: Math.min(32, line.length) }, (_, lane) =>
    inOrder(blocks.map((block) => inOrder(block.filter((_, at) => at % 32 === lane)))),
  );
  return inOrder(lanes);
}

const maxOf = (line: Line): number => line.reduce((a, b) => Math.max(a, b));

/** The indices from best to worst: NaN, then descending, with ties in index order. */
export function ranking(line: Line): number[] {
  const order = (a = 0, b = 0): number =>
    Number(Number.isNaN(b)) - Number(Number.isNaN(a)) || Number(b > a) - Number(b < a);
  return [...line.keys()].sort((a, b) => order(line[a], line[b]));
}

function placeOfMax(line: Line): number {
  const greatest = maxOf(line);
  return line.findIndex((value) => value === greatest || Number.isNaN(value));
}

export const reductions = {
  sum: sumOf,
  mean: (line, round) => round(sumOf(line, round) / round(line.length)),
  max: maxOf,
  min: (line) => line.reduce((a, b) => Math.min(a, b)),
  argmax: placeOfMax,
  argmin: (line) => placeOfMax(line.map((value) => -value)),
} satisfies Record<string, (line: Line, round: Round) => number>;

export interface NormParameters {
  readonly weight?: Line;
  readonly bias?: Line;
  readonly epsilon?: number;
}

function normOf(
  line: Line,
  centre: boolean,
  round: Round,
  { weight, bias, epsilon = 1e-5 }: NormParameters,
): Line {
  const mean = reductions.mean(line, round);
  const deviations = centre ? line.map((value) => round(value - mean)) : line;
  const variance = reductions.mean(
    deviations.map((value) => round(value * value)),
    round,
  );
  const scale = round(1 / round(Math.sqrt(round(variance + round(epsilon)))));
  return deviations.map((value, at) => {
    const weighted = round(round(value * scale) * (weight?.[at] ?? 1));
    return bias ? round(weighted + (bias[at] ?? 0)) : weighted;
  });
}

export type NormalisationName = "softmax" | "logSoftmax" | "layerNorm" | "rmsNorm";
export type OperationName = keyof typeof reductions | NormalisationName;

/** The results for each line, before they are narrowed. */
export async function expectedLines(
  host: Runtime,
  name: OperationName,
  dtype: DType,
  lines: readonly Line[],
  parameters: NormParameters = {},
): Promise<Line[]> {
  const round = roundingOf(dtype);
  if (name === "layerNorm" || name === "rmsNorm")
    return lines.map((line) => normOf(line, name === "layerNorm", round, parameters));
  if (name !== "softmax" && name !== "logSoftmax")
    return lines.map((line) => [reductions[name](line, round)]);

  const apply = async (operation: typeof exp, values: Line): Promise<Line> =>
    Array.from(
      await operation(host.tensor(values, undefined, { dtype: dtype === "f64" ? "f64" : "f32" })).read(),
    );
  const shifted = lines.map((line) => {
    const greatest = maxOf(line);
    return line.map((value) => round(value - greatest));
  });
  const terms = cut(await apply(exp, shifted.flat()), lines[0]?.length ?? 1);
  const sums = terms.map((line) => sumOf(line, round));
  if (name === "softmax")
    return terms.map((line, at) => line.map((term) => round(term * round(1 / (sums[at] ?? 0)))));
  const logs = await apply(log, sums);
  return shifted.map((line, at) => line.map((value) => round(value - (logs[at] ?? 0))));
}

const product = (sizes: readonly number[]): number => sizes.reduce((count, size) => count * size, 1);

/** The lines of row-major values, in the row-major order of the other axes. */
export function toLines(values: ArrayLike<number>, shape: readonly number[], axis: number): Line[] {
  const [length, inner] = [shape[axis] ?? 1, product(shape.slice(axis + 1))];
  return Array.from({ length: values.length / length }, (_, line) => {
    const first = Math.floor(line / inner) * length * inner + (line % inner);
    return Array.from({ length }, (_, at) => values[first + at * inner] ?? 0);
  });
}

export function fromLines(lines: readonly Line[], shape: readonly number[], axis: number): number[] {
  const [length, inner] = [lines[0]?.length ?? 0, product(shape.slice(axis + 1))];
  return Array.from({ length: lines.length * length }, (_, at) => {
    const line = Math.floor(at / (length * inner)) * inner + (at % inner);
    return lines[line]?.[Math.floor(at / inner) % length] ?? 0;
  });
}
