// The programs on which optimisations are turned on and off. Each is given its size, and gives the function that is
// timed, which runs inside a scope.

import { add, cast, defineKernel, divide, launch, matmul, mean, multiply, randomNormal } from "@samebit/core";
import { relu, reshape, sqrt, square, subtract, zeros, type Runtime, type Tensor } from "@samebit/core";
import { randomWeights, transformerBlock } from "@samebit/examples/transformer";
import type { Program } from "../protocol.js";

type Prepare = (runtime: Runtime, size: number) => () => Tensor;

const WORKGROUP = 64;
const TAPS = 16;

const transformer: Prepare = (runtime, tokens) => {
  const weights = randomWeights(runtime, { width: 256, heads: 4, seed: 1 });
  const x = randomNormal(runtime, [1, tokens, 256], { seed: 2 });
  return () => transformerBlock(x, weights);
};

/** Elementwise steps whose arrays outgrow the caches, for `epilogue`. */
const elementwise: Prepare = (runtime, length) => {
  const draw = (seed: number): Tensor<"f32"> => randomNormal(runtime, [length], { seed });
  const [x, scale, shift] = [draw(1), draw(2), draw(3)];
  return () => relu(add(multiply(x, scale), shift));
};

/** Weights that are four times as large once they are converted, for `prologue`. */
const quantisedProduct: Prepare = (runtime, size) => {
  const x = randomNormal(runtime, [1, size], { seed: 1 });
  const scales = randomNormal(runtime, [size], { seed: 2 });
  const weights = runtime.scope(() =>
    cast(multiply(randomNormal(runtime, [size, size], { seed: 3 }), 32), "i8"),
  );
  return () => matmul(x, multiply(cast(weights, "f32"), scales));
};

/** Two reductions among elementwise steps, for `line-chain`. */
const handWrittenLayerNorm: Prepare = (runtime, rows) => {
  const x = randomNormal(runtime, [rows, 1024], { seed: 1 });
  const alongRows = { axis: -1, keepDims: true };
  return () => {
    const centred = subtract(x, mean(x, alongRows));
    return divide(centred, sqrt(add(mean(square(centred), alongRows), 1e-5)));
  };
};

const filterKernel = defineKernel(
  { name: "filter", workgroupSize: WORKGROUP, parameters: { x: { input: "f32" }, y: { output: "f32" } } },
  (k, { x, y }) => {
    const sum = k.variable(k.constant("f32", 0));
    k.for(TAPS, (tap) => sum.set(x.load(k.globalId.x.add(tap)).fma(tap.cast("f32"), sum.get())));
    y.store(k.globalId.x, sum.get());
  },
);

/** A loop with constant bounds, for `unroll`. */
const filter: Prepare = (runtime, length) => {
  const x = randomNormal(runtime, [length + TAPS], { seed: 1 });
  const y = zeros(runtime, [length]);
  return () => {
    launch(filterKernel, { x, y }, { workgroups: length / WORKGROUP });
    return reshape(y, [length]);
  };
};

/** The sum of two f16 values, whose narrowing needs no guard, for `narrowing-proof`. */
const halfSum: Prepare = (runtime, length) => {
  const a = randomNormal(runtime, [length], { seed: 1, dtype: "f16" });
  const b = randomNormal(runtime, [length], { seed: 2, dtype: "f16" });
  return () => add(a, b);
};

export const PROGRAMS: Record<Program["name"], Prepare> = {
  transformer,
  elementwise,
  "quantised-product": quantisedProduct,
  "layer-norm": handWrittenLayerNorm,
  filter,
  "half-sum": halfSum,
};
