// The solvers in f64, beside NumPy's LAPACK and beside ml-matrix.

import type { Implementation } from "../harness.js";
import type { Solver } from "../protocol.js";
import { cpu, native, type Case } from "./case.js";
import { comparison, type Comparison } from "./comparison.js";

const numpy: Implementation = { label: "NumPy", library: "openblas" };
const mlMatrix: Implementation = { label: "ml-matrix", library: "ml-matrix" };

/** At the small size, ml-matrix takes about a second or less. */
const SOLVERS = [
  { name: "cholesky", size: 2048, smallSize: 512, target: 0.6 },
  { name: "solve", size: 2048, smallSize: 512, target: 0.6 },
  { name: "qr", size: 2048, smallSize: 512, target: 0.6 },
  { name: "eigh", size: 1024, smallSize: 256, target: 0.3 },
  { name: "svd", size: 1024, smallSize: 256, target: 0.3 },
] as const;

function solver(peer: string, name: Solver["name"], size: number, rows: Comparison["rows"]): Case {
  const tasks: Solver = { kind: "solver", name, size };
  return comparison({ id: `solver-${peer}-${name}`, title: `f64 ${name} ${size}²`, tasks, unit: "ms", rows });
}

export const solverCases: readonly Case[] = [
  ...SOLVERS.map(({ name, size, target }) => solver("numpy", name, size, [[native, [numpy], target]])),
  ...SOLVERS.map(({ name, smallSize }) =>
    solver(
      "js",
      name,
      smallSize,
      [native, cpu].map((subject) => [subject, [mlMatrix]]),
    ),
  ),
];
