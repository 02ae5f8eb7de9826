import {
  abs,
  add,
  ceil,
  floor,
  multiply,
  negative,
  reciprocal,
  round,
  sign,
  sqrt,
  subtract,
} from "@samebit/core";
import type { Call } from "../call.js";
import { PRODUCT, SUM, type Arithmetic } from "../folding/elements.js";
import type { Operator, Operators } from "../operator.js";
import { commonType, inFloat, widened, withoutWrapping, type Floats, type Numbers } from "../types.js";
import { apply, foldUnary, foldWith, operandPair, unary, type Operation } from "./define.js";

function growingBinary(operation: Operation, arithmetic: Arithmetic): Operator {
  return {
    run: (call) => withoutWrapping(call, operandPair(call), (a, b) => apply(operation, a, b)),
    fold: foldWith(arithmetic),
  };
}

/** The least i32 has no opposite. */
function growingUnary(operation: Operation, arithmetic: Arithmetic): Operator {
  return {
    run: (call) => withoutWrapping(call, [call.tensor(0)] as const, (x) => apply(operation, x)),
    fold: foldUnary(arithmetic),
  };
}

function roundToEven(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 ? 2 * Math.round(x / 2) : nearest;
}

function meanOfInputs(call: Call, first: Floats): Floats {
  commonType(call);
  return call
    .tensors(1)
    .reduce<Floats>((total, x) => total.add(widened(x)), first)
    .div(call.inputs.length);
}

export const arithmetic: Operators = {
  Add: growingBinary(add, SUM),
  Sub: growingBinary(subtract, { float: (a, b) => a - b, integer: (a, b) => a - b }),
  Mul: growingBinary(multiply, PRODUCT),
  Neg: growingUnary(negative, { float: (x) => -x, integer: (x) => -x }),
  Abs: growingUnary(abs, { float: Math.abs, integer: (x) => (x < 0n ? -x : x) }),
  Sign: unary(sign, { float: (x) => Math.sign(x) + 0, integer: (x) => BigInt(Math.sign(Number(x))) }),
  Sqrt: unary(sqrt, { float: Math.sqrt }),
  Reciprocal: unary(reciprocal, { float: (x) => 1 / x }),
  Floor: unary(floor, { float: Math.floor }),
  Ceil: unary(ceil, { float: Math.ceil }),
  Round: unary(round, { float: roundToEven }),
  Sum: {
    run(call) {
      commonType(call);
      return withoutWrapping(call, call.tensors(), (...terms) =>
        (terms as Numbers[]).reduce((a, b) => a.add(b)),
      );
    },
    fold: foldWith(SUM),
  },
  Mean: { run: (call) => inFloat(call, (first) => meanOfInputs(call, first)) },
};
