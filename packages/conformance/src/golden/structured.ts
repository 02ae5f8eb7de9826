// The operations that are not elementwise. Sizes are odd, and pass the lengths where an order of summation changes.

import * as s from "@samebit/core";
import type { DType, Runtime, Tensor } from "@samebit/core";
import { single, type GoldenCase } from "./case.js";
import { edgy, fromNumbers, moderate, scaled } from "./inputs.js";

const grid = (runtime: Runtime): Tensor<"f32"> => moderate(runtime, "f32", [5, 7]);
const lines = (runtime: Runtime): Tensor<"f32"> => moderate(runtime, "f32", [3, 301]);
const special = (runtime: Runtime): Tensor<"f32"> => s.reshape(edgy(runtime, "f32", 3), [16, 8]);

function product(
  dtype: Exclude<DType, "bool">,
  left: number[],
  right: number[],
  options: s.MatmulOptions = {},
): GoldenCase {
  return single(`matmul ${dtype} ${left.join("x")} by ${right.join("x")}`, (runtime) =>
    s.matmul(moderate(runtime, dtype, left), moderate(runtime, dtype, right, 2), options),
  );
}

const products = [
  product("f32", [19, 530], [530, 21]),
  product("f32", [1, 1100], [13, 1100], { transposeB: true }),
  product("f64", [5, 515], [515, 6]),
  product("f16", [2, 9, 33], [33, 10]),
  product("bf16", [33, 9], [33, 10], { transposeA: true, outputType: "f32" }),
  product("i8", [17, 40], [40, 18]),
  product("u8", [17, 40], [40, 18]),
  single("matmul u8 17x42 by i8 42x18", (runtime) =>
    s.matmul(moderate(runtime, "u8", [17, 42]), moderate(runtime, "i8", [42, 18], 2)),
  ),
  single("matmul f32 scaled, with an epilogue", (runtime) => {
    const [a, b, c] = [grid(runtime), moderate(runtime, "f32", [7, 9], 2), moderate(runtime, "f32", [9], 3)];
    return s.relu(s.matmul(a, b, { alpha: 0.3, beta: -1.7, c }));
  }),
];

const alongAxes = [
  single("sum f32 of rows", (runtime) => s.sum(lines(runtime), { axis: 1 })),
  single("sum f32 of everything", (runtime) => s.sum(moderate(runtime, "f32", [20_011]))),
  single("sum i8 of columns", (runtime) => s.sum(moderate(runtime, "i8", [37, 5]), { axis: 0 })),
  single("mean f64 of columns", (runtime) => s.mean(moderate(runtime, "f64", [301, 3]), { axis: 0 })),
  single("mean f16 of rows", (runtime) => s.mean(moderate(runtime, "f16", [3, 301]), { axis: 1 })),
  single("max f32", (runtime) => s.max(special(runtime), { axis: 1 })),
  single("min f32", (runtime) => s.min(special(runtime), { axis: 0 })),
  single("argmax f32", (runtime) => s.argmax(special(runtime), { axis: 1 })),
  single("argmin i8", (runtime) => s.argmin(moderate(runtime, "i8", [3, 301]), { axis: 1 })),
  {
    names: ["topK f32 values", "topK f32 indices"],
    compute(runtime: Runtime) {
      const { values, indices } = s.topK(s.reshape(edgy(runtime, "f32", 3), [2, 64]), 9);
      return [values, indices];
    },
  },
  single("softmax f32", (runtime) => s.softmax(lines(runtime))),
  single("logSoftmax f32", (runtime) => s.logSoftmax(grid(runtime), { axis: 0 })),
  single("layerNorm f32", (runtime) =>
    s.layerNorm(lines(runtime), {
      weight: moderate(runtime, "f32", [301], 2),
      bias: moderate(runtime, "f32", [301], 3),
    }),
  ),
  single("rmsNorm bf16", (runtime) => s.rmsNorm(moderate(runtime, "bf16", [3, 301]))),
];

const layouts = [
  single("reshape f32", (runtime) => s.reshape(s.transpose(grid(runtime)), [-1])),
  single("transpose f32", (runtime) => s.transpose(grid(runtime))),
  single("slice f16", (runtime) => s.slice(moderate(runtime, "f16", [5, 7]), { axis: 1, start: 1, step: 2 })),
  single("broadcastTo f32", (runtime) => s.broadcastTo(moderate(runtime, "f32", [5, 1]), [5, 7])),
  single("concat f32", (runtime) =>
    s.concat([grid(runtime), moderate(runtime, "f32", [5, 7], 2)], { axis: 1 }),
  ),
  single("gather f32", (runtime) =>
    s.gather(grid(runtime), fromNumbers(runtime, "i32", [4], [4, 0, 9, 4]), { outOfRange: "zero" }),
  ),
  single("tril f32", (runtime) => s.tril(grid(runtime), { diagonal: 1 })),
  single("triu f32", (runtime) => s.triu(grid(runtime), { diagonal: -1 })),
  single("writeRows i8", (runtime) => {
    const target = moderate(runtime, "i8", [5, 7]);
    s.writeRows(target, moderate(runtime, "i8", [2, 7], 2), { start: 1 });
    return target;
  }),
];

const creations = [
  single("zeros f32", (runtime) => s.zeros(runtime, [5, 7])),
  single("full f32", (runtime) => s.full(runtime, [5, 7], 0.1)),
  single("arange f32", (runtime) => s.arange(runtime, { start: -1, end: 9, step: 0.3 }, { dtype: "f32" })),
  single("eye f32", (runtime) => s.eye(runtime, 5, { columns: 7, diagonal: 1 })),
  single("randomUniform f32", (runtime) => s.randomUniform(runtime, [5, 7], { seed: 2n ** 40n + 1n })),
  single("randomNormal f32", (runtime) => s.randomNormal(runtime, [5, 7], { seed: 2 })),
];

function stencil(runtime: Runtime, x: Tensor<"f32">): Tensor<"f32"> {
  const parameters = { x: { input: "f32" }, y: { output: "f32" }, factor: "f32" } as const;
  const kernel = s.defineKernel({ name: "stencil", workgroupSize: 1, parameters }, (k, { x, y, factor }) => {
    const at = k.globalId.x;
    y.store(
      at,
      x
        .load(at)
        .mul(factor)
        .add(x.load(at.add(1).rem(35))),
    );
  });
  const y = s.zeros(runtime, [5, 7]);
  s.launch(kernel, { x, y, factor: 0.7 }, { invocations: y.size });
  return y;
}

const subnormals = [
  single("matmul f32 among subnormals", (runtime) =>
    s.matmul(scaled(runtime, "f32", [19, 530], -68), scaled(runtime, "f32", [530, 21], -68, 2)),
  ),
  single("matmul f64 among subnormals", (runtime) =>
    s.matmul(scaled(runtime, "f64", [5, 515], -1030), moderate(runtime, "f64", [515, 6], 2)),
  ),
  single("sum f32 among subnormals", (runtime) => s.sum(scaled(runtime, "f32", [3, 301], -131), { axis: 1 })),
  single("layerNorm f32 among subnormals", (runtime) =>
    s.layerNorm(scaled(runtime, "f32", [3, 301], -67), {
      weight: scaled(runtime, "f32", [301], -126, 2),
      bias: scaled(runtime, "f32", [301], -128, 3),
      epsilon: 0,
    }),
  ),
  single("launch f32 among subnormals", (runtime) => stencil(runtime, scaled(runtime, "f32", [5, 7], -128))),
];

export const structuredCases: readonly GoldenCase[] = [
  ...products,
  ...alongAxes,
  ...layouts,
  ...creations,
  single("launch f32", (runtime) => stencil(runtime, grid(runtime))),
  ...subnormals,
];
