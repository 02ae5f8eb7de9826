// Results whose bits are frozen. A change here changes digests.

import { digest } from "@samebit/core";
import { cholesky, cov, inv, lu, qr, slogdet, solve, solveTriangular } from "../../src/index.js";

/** The inputs are made on the host, so that they compile nothing. */
function tools(runtime, dtype) {
  let state = 1;
  function make(shape, change) {
    const [rows, columns] = [shape.at(-2) ?? 1, shape.at(-1)];
    const values = Array.from({ length: shape.reduce((count, length) => count * length) }, (_, at) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return change(
        state / 0x100000000 - 0.5,
        Math.floor(at / columns) % rows === at % columns ? columns : 0,
      );
    });
    return runtime.tensor(values, shape, { dtype });
  }
  // Products and remainders of these fall among the subnormals.
  const small = dtype === "f64" ? 1e-307 : 1e-37;
  return {
    random: (...shape) => make(shape, (value) => value),
    dominant: (...shape) => make(shape, (value, diagonal) => value + diagonal),
    tiny: (...shape) => make(shape, (value) => value * small),
    tinyDominant: (...shape) => make(shape, (value, diagonal) => (value + diagonal) * small),
  };
}

/** One kernel does the whole of each. */
export const SMALL = {
  "cholesky small": ({ tinyDominant }) => cholesky(tinyDominant(3, 9, 9)),
  "lu small": ({ tiny }) => lu(tiny(3, 9, 9)),
  "qr small": ({ tiny }) => qr(tiny(3, 9, 9)),
  "solve small": ({ tiny }) => solve(tiny(3, 9, 9), tiny(3, 9, 9)),
  "slogdet small": ({ random }) => slogdet(random(3, 9, 9)),
  "cov small": ({ random }) => cov(random(3, 9, 9)),
};

/** These cross the narrow blocks. */
export const BLOCKED = {
  "cholesky blocked": ({ dominant }) => cholesky(dominant(70, 70)),
  "qr blocked": ({ random }) => qr(random(140, 40)),
  "inv blocked": ({ random }) => inv(random(70, 70)),
  "solveTriangular blocked": ({ random, dominant }) => solveTriangular(dominant(70, 70), random(70, 70)),
};

/** These cross the wide blocks, and the chunks of rows. */
export const LARGE = {
  "cholesky large": ({ dominant }) => cholesky(dominant(650, 650)),
  "lu large": ({ random }) => lu(random(300, 530), { pIndices: true }),
  "qr large": ({ random }) => qr(random(300, 290), "complete"),
  "qr tall": ({ random }) => qr(random(8300, 5)),
  "solve large": ({ random }) => solve(random(300, 300), random(300)),
  "cov large": ({ random }) => cov(random(3000, 7), { rowvar: false }),
};

/** By the case, the type and the result's key. */
export async function digestsOf(runtime, dtype, cases) {
  const entries = Object.entries(cases).flatMap(([name, compute]) => {
    const result = runtime.scope(() => compute(tools(runtime, dtype)));
    const named = result.dtype ? [["", result]] : Object.entries(result);
    return named.map(async ([key, tensor]) => [`${name} ${dtype} ${key}`.trim(), await digest(tensor)]);
  });
  return Object.fromEntries(await Promise.all(entries));
}
