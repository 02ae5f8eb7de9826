// Runs a prologue on the elements in hand.
//
// On a device that flushes subnormals, a test after each operation would slow a product's inner loop by half. So where
// the product is repaired anyway, sums and products are the device's own, and the scan finds the elements for which
// that could matter. By the argument in `../subnormals.ts`, it cannot where a product's exponents sum to at least that
// of the least normal number, or where a sum's terms are multiples of that number.

import { narrow, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes, Operation } from "@samebit/kernel/ir";
import { formats, magnitudeKey, markSubnormals, type Float } from "@samebit/lowering";
import type { ElementProgram } from "../../elementwise/program.js";
import { pick } from "../../lists.js";
import { interpret, isScannable } from "../program-summary.js";

export interface PrologueValues {
  /** Widened, with a lane for each element. */
  readonly inputs: readonly Expr[];
  readonly arguments: readonly Expr[];
  readonly lanes: Lanes;
}

export interface PrologueResult {
  /** As the operand would store them. */
  readonly bits: Expr;
  /** Where none holds, the bits are exact. */
  readonly risks: readonly Expr<"bool">[];
}

export function exactPrologue(
  k: KernelBuilder,
  program: ElementProgram,
  values: PrologueValues,
): PrologueResult {
  // What holds of the sums around it says nothing of the program's values.
  return markSubnormals(k, undefined, () => {
    const results = program.emit(k, { ...values, index: k.u32(0).splat(values.lanes) });
    return { bits: narrow(pick(results, 0).splat(values.lanes), pick(program.outputs, 0)), risks: [] };
  });
}

function mayMeetSubnormal(operation: Operation, left: Float, right: Float): Expr<"bool"> {
  const { bias, fractionBits, exponentShift } = formats[left.type];
  // These err low, but for a zero, which has the greatest.
  const [a, b] = [magnitudeKey(left).shr(exponentShift + 1), magnitudeKey(right).shr(exponentShift + 1)];
  return operation === "mul" ? a.min(b).eq(0).or(a.add(b).le(bias)) : a.min(b).le(fractionBits);
}

export function flushingPrologue(
  k: KernelBuilder,
  program: ElementProgram,
  values: PrologueValues,
): PrologueResult {
  const risks: Expr<"bool">[] = [];
  const given = [...values.inputs, ...values.arguments].map((value) =>
    narrow(value.splat(values.lanes), value.type),
  );
  const stored = interpret<Expr>(program, given, {
    constant: ({ value, result }) => k.constant(result.type.scalar, value).splat(values.lanes),
    operation(step, operands) {
      const [first, ...rest] = [pick(operands, 0), ...operands.slice(1)];
      if (isScannable(step))
        risks.push(mayMeetSubnormal(step.operation, first as Float, pick(rest, 0) as Float));
      return markSubnormals(k, isScannable(step) ? false : step.keepSubnormals, () =>
        first.apply(step.operation, rest, step.result.type.scalar),
      );
    },
  });
  return stored ? { bits: stored.bits, risks } : exactPrologue(k, program, values);
}
