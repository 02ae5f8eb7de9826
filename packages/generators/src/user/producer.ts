// Runs a consumer inside a user's kernel, right after the store of each element of its one output.

import { ArrayRef, Expr, rewrite } from "@samebit/kernel/internal";
import { elementBytes, type Kernel } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Consumer } from "../elementwise/job.js";
import { createElementPass, type ElementPass } from "../elementwise/pass.js";
import { planElements } from "../elementwise/plan.js";
import type { ElementProgram } from "../elementwise/program.js";
import { bindView, denseView, elementCount, type Plan, type Step, type View } from "../plan.js";

export interface UserProducer {
  /** Its launch alone: the inputs' slots come first, and the output's is the last. It has no scalars but its arguments. */
  readonly step: Step;
  readonly kernel: Kernel;
  /** Dense, from the start of its buffer. */
  readonly output: View;
}

/** The call's words are the kernel's and then the consumer's, so the consumer steps over the kernel's. */
function afterKernelWords(program: ElementProgram, { scalars }: Kernel): ElementProgram {
  return {
    ...program,
    key: `${scalars.map(({ type }) => type).join()}>${program.key}`,
    arguments: [...scalars.map(({ type }) => type), ...program.arguments],
    emit: (k, values) => program.emit(k, { ...values, arguments: values.arguments.slice(scalars.length) }),
  };
}

/** A step that takes arguments is given all the call's words, so its kernel must declare them. */
function ignoringArguments(kernel: Kernel, { arguments: types }: ElementProgram): Kernel {
  return rewrite(kernel, (k) => {
    for (const type of types) k.scalar("unused", type);
    return () => undefined;
  });
}

function inline(kernel: Kernel, pass: ElementPass): Kernel {
  return rewrite(
    kernel,
    (k) => {
      const { emitter } = k;
      const own = emitter.buffers.find(({ writable }) => writable) ?? emitter.fail("it has no output");
      const columns = k.scalar("columns", "u32");
      const atRow = pass.declare(k, new ArrayRef(emitter, own));
      return (instruction, rewriter) => {
        if (instruction.kind === "scalar")
          return new Expr(emitter, emitter.scalar(1 + pass.scalars.length + instruction.word));
        if (instruction.kind !== "store" || instruction.array.space !== "buffer") return undefined;
        rewriter.copy(instruction);
        const index = rewriter.expr<"u32">(instruction.index);
        const row = index.apply("quotient", [columns]);
        atRow(row)(index.sub(row.mul(columns)), 1);
        return true;
      };
    },
    { keptScalars: 0 },
  );
}

/** The kernel's own result goes to a workspace, from which the consumer loads it. */
export function planUserProducer(
  { step, kernel, output }: UserProducer,
  consumer: Consumer,
  capabilities: Capabilities,
): Plan {
  const { shape } = output;
  const firstSlot = step.buffers.length - 1;
  const inputs = consumer.inputs.map((view, at) => ({ slot: firstSlot + at, view }));
  const outputs = consumer.program.outputs.map((type, at) => ({
    slot: firstSlot + inputs.length + at,
    view: denseView(type, shape),
  }));
  const result = { slot: firstSlot + inputs.length + outputs.length, view: output };
  const job = {
    program: afterKernelWords(consumer.program, kernel),
    shape,
    inputs: [result, ...inputs],
    outputs,
  };
  const own = bindView(result.slot, output, capabilities).binding;
  const buffers = step.buffers.map((binding) => (binding.slot === firstSlot ? own : binding));
  const workspaces = [{ sizeBytes: elementCount(shape) * elementBytes[output.type] }];
  const pass = createElementPass(job, capabilities, own);
  if (pass.buffers.some(({ sizeBytes }) => sizeBytes > capabilities.limits.maxBindingBytes)) {
    const key = `${step.program.key}>${consumer.program.arguments.join()}`;
    const alone = { key, build: () => ignoringArguments(kernel, consumer.program) };
    return { steps: [{ ...step, program: alone, buffers }, ...planElements(job, capabilities)], workspaces };
  }
  const program = { key: `${step.program.key}+${pass.key}`, build: () => inline(kernel, pass) };
  return {
    steps: [
      {
        ...step,
        program,
        buffers: [...buffers, ...pass.buffers],
        scalars: [shape.at(-1) ?? 1, ...pass.scalars],
      },
    ],
    workspaces,
  };
}
