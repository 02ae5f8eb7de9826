import type { Runtime, Tensor } from "@samebit/core";
import { cholesky, eigh, qr, solve, svd } from "@samebit/linalg";
import type { Solver } from "../protocol.js";
import { solverOperands } from "../solvers.js";

/** The results are in NumPy's order. */
function resultsOf(name: Solver["name"], a: Tensor<"f64">, b: Tensor<"f64">): Tensor[] {
  switch (name) {
    case "cholesky":
      return [cholesky(a)];
    case "solve":
      return [solve(a, b)];
    case "qr": {
      const { q, r } = qr(a);
      return [q, r];
    }
    case "eigh": {
      const { values, vectors } = eigh(a);
      return [values, vectors];
    }
    case "svd": {
      const { u, s, vh } = svd(a);
      return [u, s, vh];
    }
  }
}

/** Uploads the operands, and gives the function that is timed. */
export function prepareSolver(runtime: Runtime, task: Solver): () => Tensor[] {
  const { matrix, rightSide } = solverOperands(task);
  const [a, b] = [runtime.tensor(matrix, [task.size, task.size]), runtime.tensor(rightSide)];
  return () => resultsOf(task.name, a, b);
}
