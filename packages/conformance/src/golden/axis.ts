// Cases of one type and layout share a kernel, since each costs a driver's compiler up to a second.

import * as s from "@samebit/core";
import type { Runtime, Tensor } from "@samebit/core";
import { single, type GoldenCase } from "./case.js";
import { edgy, moderate, scaled } from "./inputs.js";

const lines = (runtime: Runtime): Tensor<"f32"> => moderate(runtime, "f32", [3, 301]);
const tiny = (runtime: Runtime): Tensor<"f32"> => scaled(runtime, "f32", [3, 301], -68);
const special = (runtime: Runtime): Tensor<"f32"> => s.reshape(edgy(runtime, "f32", 3), [32, 4]);

export const axisCases: readonly GoldenCase[] = [
  single("mean f16 over two runs of axes", (runtime) =>
    s.mean(moderate(runtime, "f16", [5, 3, 9, 33]), [0, 2, 3]),
  ),
  single("prod f32", (runtime) => s.prod(moderate(runtime, "f32", [3, 41]), 1)),
  single("prod f32 at edges", (runtime) => s.prod(special(runtime), 1)),
  single("any f32 of columns", (runtime) => s.any(s.reshape(special(runtime), [1, 128]), 0)),
  single("all f32 of columns", (runtime) => s.all(s.reshape(special(runtime), [4, 32]), 0)),
  single("variance f32", (runtime) => s.variance(lines(runtime), 1, { ddof: 1 })),
  single("variance f32 at edges", (runtime) => s.variance(special(runtime), 1)),
  single("variance f32 among subnormals", (runtime) => s.variance(tiny(runtime), 1)),
  single("std f32 of rows", (runtime) => s.std(moderate(runtime, "f32", [3, 31]), 1, { ddof: 1 })),
  single("std f64 of columns", (runtime) => s.std(moderate(runtime, "f64", [31, 3]), 0)),
  single("norm f32", (runtime) => s.norm(lines(runtime), { axis: 1 })),
  single("norm f32 at edges", (runtime) => s.norm(special(runtime), { axis: 1 })),
  single("norm f32 among subnormals", (runtime) => s.norm(tiny(runtime), { axis: 1 })),
  single("logSumExp f32", (runtime) => s.logSumExp(lines(runtime), 1)),
  single("logSumExp f32 at edges", (runtime) => s.logSumExp(special(runtime), 1)),
  single("cumsum f32", (runtime) => s.cumsum(moderate(runtime, "f32", [8292]))),
  single("cumsum f32 among subnormals", (runtime) => s.cumsum(scaled(runtime, "f32", [8292], -131))),
  single("cumprod f32 of columns", (runtime) =>
    s.cumprod(moderate(runtime, "f32", [37, 19]), 0, { exclusive: true, reverse: true }),
  ),
  single("sort f32", (runtime) => s.sort(s.reshape(special(runtime), [8, 16]))),
  single("argsort f32", (runtime) => s.argsort(edgy(runtime, "f32", 3))),
  single("einsum f32", (runtime) =>
    s.einsum(
      "ikl,klj->ji",
      moderate(runtime, "f32", [19, 10, 53]),
      moderate(runtime, "f32", [10, 53, 21], 2),
    ),
  ),
];
