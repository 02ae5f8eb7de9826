// What elementwise operators share.

import type { Tensor } from "@samebit/core";
import type { Known } from "../../values/value.js";
import type { Call } from "../call.js";
import { mapElements, stepOf, type Arithmetic } from "../folding/elements.js";
import type { Operator } from "../operator.js";
import { commonType, inFloat, type Floats } from "../types.js";

export type Operand = Tensor | number;

/** One of core's operations, which checks its operands' types itself. */
export type Operation = (...operands: never[]) => Tensor;

export const apply = (operation: Operation, ...operands: readonly Operand[]): Tensor =>
  operation(...(operands as never[]));

/** The first two inputs, of which core needs one to be a tensor. */
export function operandPair(call: Call): [Operand, Operand] {
  commonType(call);
  const second = call.operand(1);
  return [typeof second === "number" ? call.tensor(0) : call.operand(0), second];
}

/** Folds a step of one input, or of several from left to right. */
export function foldWith(arithmetic: Arithmetic): (call: Call) => Known {
  return (call) => {
    const type = commonType(call);
    const step = stepOf(arithmetic, type);
    return call.inputs
      .slice(1)
      .reduce<Known>((a, _, at) => mapElements([a, call.known(at + 1)], type, step), call.known(0));
  };
}

export function foldUnary(arithmetic: Arithmetic): (call: Call) => Known {
  return (call) => mapElements([call.known(0)], call.type(0), stepOf(arithmetic, call.type(0)));
}

export function unary(operation: Operation, arithmetic?: Arithmetic): Operator {
  return {
    run: (call) => apply(operation, call.tensor(0)),
    ...(arithmetic && { fold: foldUnary(arithmetic) }),
  };
}

export function binary(operation: Operation, arithmetic: Arithmetic): Operator {
  return { run: (call) => apply(operation, ...operandPair(call)), fold: foldWith(arithmetic) };
}

/** Several steps, which f16 and bf16 take in f32. */
export function formula(steps: (x: Floats, attributes: Call["attributes"]) => Tensor): Operator {
  return { run: (call) => inFloat(call, (x) => steps(x, call.attributes)) };
}
