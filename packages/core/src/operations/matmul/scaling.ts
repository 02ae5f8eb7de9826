// A product's scaling and narrowing are an element program that runs inside it, as a fused consumer does.

import { composePrograms, type Consumer, type ElementProgram, type productType } from "@samebit/generators";
import type { DType } from "../../memory/host-data.js";

type SumType = ReturnType<typeof productType>;

interface Scaling {
  readonly sum: SumType;
  readonly scales: boolean;
  readonly addend: DType | undefined;
  readonly output: DType;
}

export function scalingProgram({ sum, scales, addend, output }: Scaling): ElementProgram {
  return {
    key: `scale ${sum} ${String(scales)} ${addend ?? "none"} ${output}`,
    inputs: addend ? [sum, addend] : [sum],
    arguments: [...(scales ? [sum] : []), ...(addend ? [sum] : [])],
    outputs: [output],
    emit(_, { inputs: [product, c], arguments: numbers }) {
      const [alpha, beta] = [scales ? numbers[0] : undefined, numbers.at(-1)];
      const scaled = alpha ? product?.mul(alpha) : product;
      const result = c && beta ? scaled?.add(c.mul(beta)) : scaled;
      return result ? [result] : [];
    },
  };
}

/** The consumer reads the first program's result as it would have been stored. */
export function chain(first: Consumer | undefined, then: Consumer | undefined): Consumer | undefined {
  if (!first || !then) return first ?? then;
  const inputs = [...first.program.inputs, ...then.program.inputs.slice(1)];
  const sources = [...inputs.keys()];
  const own = first.program.inputs.length;
  const program = composePrograms({
    inputs,
    members: [
      { program: first.program, sources: sources.slice(0, own) },
      { program: then.program, sources: [inputs.length, ...sources.slice(own)] },
    ],
    outputs: then.program.outputs.map((_, at) => inputs.length + 1 + at),
  });
  return { program, inputs: [...first.inputs, ...then.inputs] };
}
