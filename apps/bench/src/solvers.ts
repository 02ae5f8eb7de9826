// The solvers' matrices, and the check of their results. Each library's process multiplies its factors out at the
// sampled elements, and those are compared with what they should be. `python/peer.py` does the same.
//
// The samples are of a stack of matrices: first the product of the factors, which should be the matrix, and then each
// orthogonal factor times its transpose. For `solve` they are of the matrix times the solution.

import { sumOver, valueAt } from "./data.js";
import type { Sample, Solver } from "./protocol.js";

/** The places of the orthogonal ones among a solver's results. */
const ORTHOGONAL: Record<Solver["name"], readonly number[]> = {
  cholesky: [],
  solve: [],
  qr: [0],
  eigh: [1],
  svd: [0, 2],
};

/** Symmetric where it must be. Cholesky's has a diagonal that outweighs the rest of its row, and so is definite. */
function matrixAt({ name, size }: Solver, row: number, column: number): number {
  if (name !== "cholesky" && name !== "eigh") return valueAt(0, row * size + column);
  const value = valueAt(0, Math.max(row, column) * size + Math.min(row, column));
  return name === "cholesky" && row === column ? value + size : value;
}

/** The row's sum, which is exact, so that the solution is all ones. */
const rightSideAt = (task: Solver, row: number): number =>
  sumOver(task.size, (at) => matrixAt(task, row, at));

export function solverOperands(task: Solver): { matrix: Float64Array; rightSide: Float64Array } {
  const { size } = task;
  return {
    matrix: new Float64Array(size * size).map((_, at) => matrixAt(task, Math.floor(at / size), at % size)),
    rightSide: new Float64Array(size).map((_, row) => rightSideAt(task, row)),
  };
}

export const checkedSize = ({ name, size }: Solver): number =>
  name === "solve" ? size : (1 + ORTHOGONAL[name].length) * size * size;

function placeOf({ size }: Solver, index: number): [matrix: number, row: number, column: number] {
  return [Math.floor(index / (size * size)), Math.floor(index / size) % size, index % size];
}

export function solverReferenceAt(task: Solver, index: number): number {
  if (task.name === "solve") return rightSideAt(task, index);
  const [matrix, row, column] = placeOf(task, index);
  return matrix === 0 ? matrixAt(task, row, column) : Number(row === column);
}

/** The results are row-major and in NumPy's order. Only the proper triangle of a triangular one is read. */
export function solverSamples(
  task: Solver,
  results: readonly ArrayLike<number>[],
  indices: readonly number[],
): Sample[] {
  const { name, size } = task;
  const element = (result: number, row: number, column: number): number =>
    results[result]?.[row * size + column] ?? NaN;

  function multipliedOut(index: number): number {
    const [matrix, row, column] = placeOf(task, index);
    const orthogonal = ORTHOGONAL[name][matrix - 1];
    if (orthogonal !== undefined)
      return sumOver(size, (at) => element(orthogonal, row, at) * element(orthogonal, column, at));
    switch (name) {
      case "cholesky":
        return sumOver(Math.min(row, column) + 1, (at) => element(0, row, at) * element(0, column, at));
      case "solve":
        return sumOver(size, (at) => matrixAt(task, index, at) * element(0, 0, at));
      case "qr":
        return sumOver(column + 1, (at) => element(0, row, at) * element(1, at, column));
      case "eigh":
        return sumOver(size, (at) => element(1, row, at) * element(0, 0, at) * element(1, column, at));
      case "svd":
        return sumOver(size, (at) => element(0, row, at) * element(1, 0, at) * element(2, at, column));
    }
  }
  return indices.map((index) => [index, multipliedOut(index)]);
}
