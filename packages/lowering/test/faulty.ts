// The CPU, with a fault put into every kernel that it compiles.

import { rewrite } from "@samebit/kernel/internal";
import { isFloat } from "@samebit/kernel/ir";
import { reference } from "./suite.js";

/** `fault(operation, operands, resultType)` may give a replacement for any conversion, or operation on floats. */
export function faulty(fault, claims = {}) {
  const corrupt = (kernel) =>
    rewrite(kernel, () => (step, rewriter) => {
      if (step.kind !== "operation") return undefined;
      if (step.operation !== "convert" && !isFloat(step.operands[0].type.scalar)) return undefined;
      return (
        fault(
          step.operation,
          step.operands.map((operand) => rewriter.expr(operand)),
          step.result.type.scalar,
        ) || undefined
      );
    });
  const device = { compiles: 0 };
  for (const call of ["allocate", "free", "write", "read", "submit"]) {
    device[call] = (...rest) => reference.device[call](...rest);
  }
  device.compile = async (kernel, options) => {
    device.compiles++;
    return reference.device.compile(corrupt(kernel), options);
  };
  return { device, capabilities: { ...reference.capabilities, ...claims } };
}
