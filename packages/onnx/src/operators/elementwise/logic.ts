// Comparisons, bools and bits.

import {
  bitwiseAnd,
  bitwiseNot,
  bitwiseOr,
  bitwiseXor,
  equal,
  full,
  greater,
  greaterEqual,
  isInf,
  isNan,
} from "@samebit/core";
import {
  leftShift,
  less,
  lessEqual,
  logicalAnd,
  logicalNot,
  logicalOr,
  logicalXor,
  rightShift,
  where,
} from "@samebit/core";
import type { Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { deviceType } from "../../values/value.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import { mapElements } from "../folding/elements.js";
import type { Scalar } from "../folding/scalars.js";
import type { Operator, Operators } from "../operator.js";
import { commonType, type Floats } from "../types.js";
import { apply, binary, operandPair, unary, type Operation } from "./define.js";

function comparison(operation: Operation, holds: (a: Scalar, b: Scalar) => boolean): Operator {
  return {
    run: (call) => apply(operation, ...operandPair(call)),
    fold(call) {
      commonType(call);
      return mapElements([call.known(0), call.known(1)], "bool", (a, b) => BigInt(holds(a, b)));
    },
  };
}

function infinities(call: Call): Tensor {
  const x = call.tensor(0) as Floats;
  const [negative, positive] = ["detect_negative", "detect_positive"].map((name) =>
    call.attributes.flag(name, true),
  );
  if (negative !== positive) return x.eq(negative ? -Infinity : Infinity);
  return negative ? isInf(x) : full(call.runtime, x.shape, false, { dtype: "bool" });
}

const shiftOf = (node: Call | Node): Operation =>
  choice(node, "direction", "", { LEFT: leftShift, RIGHT: rightShift });

export const logic: Operators = {
  Equal: comparison(equal, (a, b) => a === b),
  Less: comparison(less, (a, b) => a < b),
  LessOrEqual: comparison(lessEqual, (a, b) => a <= b),
  Greater: comparison(greater, (a, b) => a > b),
  GreaterOrEqual: comparison(greaterEqual, (a, b) => a >= b),
  IsNaN: unary(isNan),
  IsInf: { run: infinities },

  And: binary(logicalAnd, { bool: (a, b) => a & b }),
  Or: binary(logicalOr, { bool: (a, b) => a | b }),
  Xor: binary(logicalXor, { bool: (a, b) => a ^ b }),
  Not: unary(logicalNot, { bool: (x) => x ^ 1n }),
  Where: {
    run(call) {
      const dtype = deviceType(commonType(call, [1, 2]));
      return where(call.tensor(0) as Tensor<"bool">, call.operand(1), call.operand(2), { dtype });
    },
    fold: (call) =>
      mapElements(
        [0, 1, 2].map((at) => call.known(at)),
        commonType(call, [1, 2]),
        (condition, a, b) => (condition ? a : b),
      ),
  },

  BitwiseAnd: binary(bitwiseAnd, { integer: (a, b) => a & b }),
  BitwiseOr: binary(bitwiseOr, { integer: (a, b) => a | b }),
  BitwiseXor: binary(bitwiseXor, { integer: (a, b) => a ^ b }),
  BitwiseNot: unary(bitwiseNot, { integer: (x) => ~x }),
  BitShift: {
    refuse: reading(shiftOf),
    run(call) {
      if (!["u8", "u32"].includes(call.type(0))) throw invalidInput(`it does not take ${call.type(0)}`);
      return apply(shiftOf(call), ...operandPair(call));
    },
  },
};
