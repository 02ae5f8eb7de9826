// Every elementwise operation on every type that it takes. A kernel for each would take minutes to compile
// on some drivers, so `where` stacks a type's results as the rows of one tensor, and core fuses them in runs.

import * as s from "@samebit/core";
import type { DType, FloatDType, IntegerDType, NumberDType, Runtime, Tensor } from "@samebit/core";
import { times } from "../random.js";
import type { GoldenCase } from "./case.js";
import { edgy, EDGY_LENGTH, fromNumbers } from "./inputs.js";

type Table<T extends DType> = Readonly<Record<string, (a: Tensor<T>, b: Tensor<T>) => Tensor>>;

const FLOATS = ["f32", "f64", "f16", "bf16"] as const;
const INTEGERS = ["i32", "u32", "i8", "u8"] as const;
const NARROWER = ["f32", "f16", "bf16", ...INTEGERS, "bool"] as const;

const ofAll: Table<DType> = {
  equal: (a, b) => s.equal(a, b),
  notEqual: (a, b) => s.notEqual(a, b),
  where: (a, b) => s.where(s.cast(a, "bool"), b, a),
  ...Object.fromEntries(NARROWER.map((to) => [`cast to ${to} from`, (a: Tensor) => s.cast(a, to)])),
};

const ofNumbers: Table<NumberDType> = {
  ...ofAll,
  add: (a, b) => s.add(a, b),
  subtract: (a, b) => s.subtract(a, b),
  multiply: (a, b) => s.multiply(a, b),
  minimum: (a, b) => s.minimum(a, b),
  maximum: (a, b) => s.maximum(a, b),
  clamp: (a, b) => s.clamp(a, b, 100),
  negative: (a) => s.negative(a),
  abs: (a) => s.abs(a),
  sign: (a) => s.sign(a),
  square: (a) => s.square(a),
  relu: (a) => s.relu(a),
  less: (a, b) => s.less(a, b),
  lessEqual: (a, b) => s.lessEqual(a, b),
  greater: (a, b) => s.greater(a, b),
  greaterEqual: (a, b) => s.greaterEqual(a, b),
};

const ofFloats: Table<FloatDType> = {
  ...ofNumbers,
  divide: (a, b) => s.divide(a, b),
  floor: (a) => s.floor(a),
  ceil: (a) => s.ceil(a),
  trunc: (a) => s.trunc(a),
  round: (a) => s.round(a),
  sqrt: (a) => s.sqrt(a),
  isNan: (a) => s.isNan(a),
  isInf: (a) => s.isInf(a),
};

const functions: Table<FloatDType> = {
  exp: (a) => s.exp(a),
  log: (a) => s.log(a),
  tanh: (a) => s.tanh(a),
  erf: (a) => s.erf(a),
  erfc: (a) => s.erfc(a),
  sin: (a) => s.sin(a),
  cos: (a) => s.cos(a),
  sigmoid: (a) => s.sigmoid(a),
  silu: (a) => s.silu(a),
  gelu: (a) => s.gelu(a),
  "gelu by tanh": (a) => s.gelu(a, { approximate: "tanh" }),
};

const ofIntegers: Table<IntegerDType> = {
  ...ofNumbers,
  floorDivide: (a, b) => s.floorDivide(a, b),
  remainder: (a, b) => s.remainder(a, b),
};

const ofBools: Table<"bool"> = {
  ...ofAll,
  logicalAnd: (a, b) => s.logicalAnd(a, b),
  logicalOr: (a, b) => s.logicalOr(a, b),
  logicalXor: (a, b) => s.logicalXor(a, b),
  logicalNot: (a) => s.logicalNot(a),
};

/** A result of another type, such as a comparison's, is cast back to the operands' type. */
function stacked<T extends DType>(dtype: T, table: Table<T>): GoldenCase {
  const entries = Object.entries(table);
  function stack(runtime: Runtime): Tensor<T> {
    const shape = [entries.length, EDGY_LENGTH];
    const [a, b] = [
      s.broadcastTo(edgy(runtime, dtype, 1), shape),
      s.broadcastTo(edgy(runtime, dtype, 2), shape),
    ];
    const row = s.broadcastTo(fromNumbers(runtime, "i32", [entries.length, 1], [...entries.keys()]), shape);
    return entries.reduce(
      (others, [, operation], at) =>
        runtime.scope(() => {
          using earlier = others;
          const result = operation(a, b);
          const typed = result.dtype === dtype ? (result as Tensor<T>) : s.cast(result, dtype);
          return s.where(s.equal(row, at), typed, earlier);
        }),
      s.zeros(runtime, shape, { dtype }),
    );
  }
  return {
    names: entries.map(([name]) => `${name} ${dtype}`),
    compute(runtime) {
      const rows = stack(runtime);
      return times(entries.length, (start) => s.slice(rows, { start, end: start + 1 }));
    },
  };
}

export const elementwiseCases: readonly GoldenCase[] = [
  ...FLOATS.map((dtype) => stacked(dtype, ofFloats)),
  // The 16-bit floats compute these in f32, and narrow as the other operations do.
  ...(["f32", "f64"] as const).map((dtype) => stacked(dtype, functions)),
  ...INTEGERS.map((dtype) => stacked(dtype, ofIntegers)),
  stacked("bool", ofBools),
];
