// onnxruntime's fused activations and products.

import { gelu, matmul, sigmoid, split, transpose } from "@samebit/core";
import type { Call } from "../call.js";
import type { Operator, Operators } from "../operator.js";
import { floatsAt, optionalFloats, type Floats } from "./inputs.js";

function biased(x: Floats, call: Call, at: number): Floats {
  const bias = optionalFloats(call, at);
  return bias ? x.add(bias) : x;
}

/** `transBatch` says that the rows' axis comes before the batches. */
function operand(call: Call, at: number, name: string): Floats {
  const x = floatsAt(call, at);
  if (!call.attributes.flag(`transBatch${name}`) || x.shape.length < 3) return x;
  return transpose(x, [...x.shape.keys()].slice(1).toSpliced(-1, 0, 0));
}

const fusedMatMul: Operator = {
  run: (call) =>
    matmul(operand(call, 0, "A"), operand(call, 1, "B"), {
      transposeA: call.attributes.flag("transA"),
      transposeB: call.attributes.flag("transB"),
      alpha: call.attributes.float("alpha", 1),
    }),
};

const BY_TANH = { approximate: "tanh" } as const;

export const fused: Operators = {
  "com.microsoft.Gelu": { run: (call) => gelu(floatsAt(call, 0)) },
  "com.microsoft.BiasGelu": { run: (call) => gelu(floatsAt(call, 0).add(floatsAt(call, 1))) },
  "com.microsoft.FastGelu": { run: (call) => gelu(biased(floatsAt(call, 0), call, 1), BY_TANH) },
  "com.microsoft.GemmFastGelu": {
    run: (call) => gelu(biased(matmul(floatsAt(call, 0), floatsAt(call, 1)), call, 2), BY_TANH),
  },
  "com.microsoft.QuickGelu": {
    run: (call) =>
      floatsAt(call, 0).mul(sigmoid(floatsAt(call, 0).mul(call.attributes.float("alpha", 1.702)))),
  },
  "com.microsoft.BiasSplitGelu": {
    run(call) {
      const [left, right] = split(floatsAt(call, 0).add(floatsAt(call, 1)), 2, -1) as [Floats, Floats];
      return left.mul(gelu(right));
    },
  },
  "com.microsoft.BiasAdd": { run: (call) => floatsAt(call, 0).add(floatsAt(call, 1)).add(floatsAt(call, 2)) },
  "com.microsoft.FusedMatMul": fusedMatMul,
  "com.microsoft.TransposeMatMul": fusedMatMul,
};
