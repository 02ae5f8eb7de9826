// ml-matrix, whose solvers are plain JavaScript on one thread.

import type { Solver, Task } from "../protocol.js";
import { solverOperands, solverSamples } from "../solvers.js";
import { checkInstalled, peers, type Job, type Library } from "./library.js";

interface Matrix {
  to1DArray(): number[];
  transpose(): Matrix;
}

type Decomposition<Parts> = new (a: Matrix, options?: object) => Parts;

interface MlMatrix {
  Matrix: { from1DArray(rows: number, columns: number, values: Float64Array): Matrix };
  solve(a: Matrix, b: Matrix): Matrix;
  CholeskyDecomposition: Decomposition<{ lowerTriangularMatrix: Matrix }>;
  QrDecomposition: Decomposition<{ orthogonalMatrix: Matrix; upperTriangularMatrix: Matrix }>;
  EigenvalueDecomposition: Decomposition<{ realEigenvalues: number[]; eigenvectorMatrix: Matrix }>;
  SingularValueDecomposition: Decomposition<{
    leftSingularVectors: Matrix;
    diagonal: number[];
    rightSingularVectors: Matrix;
  }>;
}

type Results = (Matrix | number[])[];

/** Its getters do some of the work, so they are timed too. */
function resultsOf(ml: MlMatrix, name: Solver["name"], a: Matrix, b: Matrix): Results {
  switch (name) {
    case "cholesky":
      return [new ml.CholeskyDecomposition(a).lowerTriangularMatrix];
    case "solve":
      return [ml.solve(a, b)];
    case "qr": {
      const qr = new ml.QrDecomposition(a);
      return [qr.orthogonalMatrix, qr.upperTriangularMatrix];
    }
    case "eigh": {
      const eigen = new ml.EigenvalueDecomposition(a, { assumeSymmetric: true });
      return [eigen.realEigenvalues, eigen.eigenvectorMatrix];
    }
    case "svd": {
      const svd = new ml.SingularValueDecomposition(a);
      return [svd.leftSingularVectors, svd.diagonal, svd.rightSingularVectors.transpose()];
    }
  }
}

function prepare(ml: MlMatrix, task: Task): Job {
  if (task.kind !== "solver") throw new Error(`it does not run ${task.kind}`);
  const { matrix, rightSide } = solverOperands(task);
  const [a, b] = [
    ml.Matrix.from1DArray(task.size, task.size, matrix),
    ml.Matrix.from1DArray(task.size, 1, rightSide),
  ];
  let last: Results = [];
  const flat = (): number[][] => last.map((result) => (Array.isArray(result) ? result : result.to1DArray()));
  return {
    run: () => (last = resultsOf(ml, task.name, a, b)),
    finish: () => Promise.resolve(),
    read: () => Promise.resolve(flat()[0] ?? []),
    sample: (indices) => Promise.resolve(solverSamples(task, flat(), indices)),
    release: () => undefined,
  };
}

export function open(): Library {
  const version = checkInstalled("ml-matrix");
  const ml = peers("ml-matrix") as MlMatrix;
  return { about: `${version}, threads: 1`, prepare: (task) => prepare(ml, task) };
}
