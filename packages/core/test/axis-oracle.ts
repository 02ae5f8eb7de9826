// docs/reductions.md in plain JavaScript, one line at a time. It shares no code with the kernels. Only exp
// and log come from the library, by its elementwise operations, since their polynomials define them.

import { exp, log, type DType, type Runtime } from "../src/index.js";

export type Line = readonly number[];
type Round = (value: number) => number;

export const FLOATS = ["f64", "f32", "f16", "bf16"] as const;

export function roundingOf(dtype: DType): Round {
  if (dtype === "f64") return (value) => value;
  if (dtype === "u32" || dtype === "u8") return (value) => value >>> 0;
  return FLOATS.some((type) => type === dtype) ? Math.fround : (value) => value | 0;
}

function cut(line: Line, length: number): Line[] {
  return Array.from({ length: Math.ceil(line.length / length) }, (_, at) =>
    line.slice(at * length, (at + 1) * length),
  );
}

type Combine = (a: number, b: number) => number;

function foldOf(line: Line, combine: Combine, identity: number): number {
  const inOrder = (values: Line): number => values.reduce((a, b) => combine(a, b), identity);
  const again = (values: Line): number => foldOf(values, combine, identity);
  if (line.length > 8192) return again(cut(line, 8192).map(again));
  const blocks = cut(line, 256);
  const lanes = Array.from({ length: Math.min(32, line.length) }, (_, lane) =>
    inOrder(blocks.map((block) => inOrder(block.filter((_, at) => at % 32 === lane)))),
  );
  return inOrder(lanes);
}

export const sumOf = (line: Line, round: Round): number => foldOf(line, (a, b) => round(a + b), 0);

/** The running results of a line that is cut into parts of each of these lengths in turn. */
export function scanOf(line: Line, combine: Combine, identity: number, parts = [2 ** 22, 8192, 32, 1]): Line {
  const [length, ...shorter] = parts;
  if (length === undefined) return line;
  const results: number[] = [];
  for (const part of cut(line, length)) {
    const before = results.at(-1) ?? identity;
    for (const own of scanOf(part, combine, identity, shorter)) results.push(combine(before, own));
  }
  return results;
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

/** A sum, product, mean, variance or standard deviation over any axes of row-major values. */
export function overAxes(name: string, dtype: DType, values: Line, shape: Line, axes: Line): Line {
  const round = roundingOf(dtype);
  const count = product(axes.map((axis) => shape[axis] ?? 1));
  function staged(terms: Line, fold = (line: Line) => sumOf(line, round)): Line {
    let [left, lengths] = [terms, shape];
    for (let end = shape.length; end > 0; end--) {
      if (!axes.includes(end - 1) || axes.includes(end)) continue;
      let start = end - 1;
      while (axes.includes(start - 1)) start--;
      left = toLines(
        left,
        lengths.toSpliced(start, end - start, product(lengths.slice(start, end))),
        start,
      ).map(fold);
      lengths = lengths.toSpliced(start, end - start);
    }
    return left;
  }
  const means = (terms: Line): Line => staged(terms).map((sum) => round(sum / count));
  if (name === "sum") return staged(values);
  if (name === "mean") return means(values);
  if (name === "prod") return staged(values, (line) => foldOf(line, (a, b) => round(a * b), 1));

  const resultOf = values.map((_, at) =>
    shape.reduce((result, length, axis) => {
      const place = Math.floor(at / product(shape.slice(axis + 1))) % length;
      return axes.includes(axis) ? result : result * length + place;
    }, 0),
  );
  const from = (centres: Line): Line =>
    values.map((value, at) => round(value - (centres[resultOf[at] ?? 0] ?? 0)));
  const firsts: number[] = [];
  for (const [at, result] of resultOf.entries()) firsts[result] ??= values[at] ?? 0;
  const distances = from(means(from(firsts)).map((mean, at) => round((firsts[at] ?? 0) + mean)));
  const squares = staged(distances.map((d) => round(d * d)));
  return staged(distances).map((sum, at) => {
    const variance = round(round((squares[at] ?? 0) - round(round(sum / count) * sum)) / count);
    return name === "std" ? round(Math.sqrt(variance)) : variance;
  });
}
