// Operations on a vector of trips. Inactive lanes compute too, so they are given operands inside the domain.

import { Expr } from "../builder/expression.js";
import type { Instruction, Value } from "../ir/kernel.js";
import { operations } from "../ir/operations.js";
import { isFloat } from "../ir/types.js";
import type { LaneValues, Mask } from "./lanes.js";
import { isUniform } from "./shapes.js";

type Step = Instruction<"operation">;

/** Whether the operation is defined whatever its other operands are, so that it may run where it was not asked to. */
export function isTotal(
  { operation, operands: [, right], result }: Step,
  constantOf: (value: Value) => number | undefined,
): boolean {
  if (!operations[operation].domain) return true;
  if (operation === "convert") return isFloat(result.type.scalar);
  const known = right && constantOf(right);
  if (known === undefined) return false;
  return operation === "shl" || operation === "shr" ? known >= 0 && known < 32 : known > 0;
}

/** Processors divide lane by lane. Neighbouring indices mostly have one quotient, so one division serves them. */
function divideIndex(values: LaneValues, step: Step, plain: () => Expr): Expr | undefined {
  const { k, shapes, lanes } = values;
  const { operation, operands, result } = step;
  const [left, right] = operands;
  const divides = operation === "quotient" || operation === "remainder";
  if (!divides || !left || !right || result.type.scalar !== "u32" || !isUniform(shapes.of(right)))
    return undefined;
  const divisor = values.rewriter.expr<"u32">(right);
  const known = k.emitter.constantOf(divisor.value);
  if (known && (known & (known - 1)) === 0) {
    const dividend = values.vector<"u32">(left);
    return operation === "quotient" ? dividend.shr(Math.log2(known)) : dividend.and(known - 1);
  }
  const { stride } = shapes.of(left);
  if (shapes.of(result).kind === "varying" || Math.abs(stride) > 1) return undefined;
  const first = values.lane<"u32">(left, 0);
  const quotient = first.apply<"u32">("quotient", [divisor]);
  const remainder = first.sub(quotient.mul(divisor));
  const reach = Math.abs(stride) * (lanes - 1);
  // Going up, the lanes must not wrap either.
  const sharesQuotient = stride < 0 ? remainder.ge(reach) : divisor.sub(remainder).min(first.not()).gt(reach);
  return values.choose(
    "u32",
    sharesQuotient.and(values.followsStride(left, undefined) ?? true),
    () => (operation === "quotient" ? quotient.splat(lanes) : values.sequence(remainder, stride)),
    plain,
  );
}

export function operateOnLanes(values: LaneValues, step: Step, mask: Mask): Expr {
  const { k, rewriter, shapes } = values;
  const { emitter } = k;
  const constantOf = (value: Value): number | undefined => emitter.constantOf(rewriter.expr(value).value);

  function plain(): Expr {
    const needsMask = !isTotal(step, constantOf);
    // 1 is in every domain, beside any other operand that some active lane has.
    const operands = step.operands.map((operand) => {
      const vector = values.vector(operand);
      return mask && needsMask && !isUniform(shapes.of(operand)) ? mask.select(vector, 1) : vector;
    });
    emitter.keepSubnormals = step.keepSubnormals;
    const result = emitter.operation(
      step.operation,
      operands.map(({ value }) => value),
      step.result.type.scalar,
    );
    emitter.keepSubnormals = undefined;
    return new Expr(emitter, result);
  }

  return divideIndex(values, step, plain) ?? plain();
}
