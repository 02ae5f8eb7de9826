import { power, type Operator } from "@samebit/generators";
import { definePrimitive } from "../define.js";
import { inferOperator, planOperator, type Binary, type OperatorOperand } from "../operator.js";
import { commonType, NUMBERS, type NumberDType } from "../types.js";

const GENERAL: Operator = { name: "pow", emit: power };
const SQUARE: Operator = { name: "pow 2", emit: (x) => x.mul(x) };

/** `a` to the power `b`. Floats have C's special cases, and integers wrap. */
export const pow: Binary<NumberDType> = definePrimitive({
  name: "pow",
  summary: "`a` to the power `b`. See [Powers](numerics.md#powers)",
  types: NUMBERS,
  parameters: { a: "operand", b: "operand" },
  isElementwise: true,
  infer(call, a: OperatorOperand, b: OperatorOperand) {
    // A call with no tensor has been refused.
    const dtype = commonType(call, [a, b]) ?? "f32";
    call.checkType(dtype, NUMBERS);
    const isSquare = b === 2;
    const inferred = inferOperator(call, dtype, isSquare ? [a] : [a, b]);
    return { ...inferred, attributes: { ...inferred.attributes, isSquare } };
  },
  plan: (node, planner) => planOperator(node.attributes.isSquare ? SQUARE : GENERAL, node, planner),
});
