// The node of a user's kernel, and its three forms: a product on the matrix units, an element program, or the
// kernel as it was written.

import { bindView, denseView, elementCount, planUserProducer, type Step } from "@samebit/generators";
import type { Size3 } from "@samebit/kernel/ir";
import { denseCopy } from "../../graph/copy.js";
import type { Node, Operand, Planner, Primitive } from "../../graph/graph.js";
import type { Analysis, Guards } from "./analysis.js";
import { planMatrixRewrite, type MatrixRewrite } from "./matrix-rewrite.js";

/** The inputs are the buffers that the analysis lists as `read`, and the outputs those that it lists as `written`. */
type KernelAttributes = {
  readonly analysis: Analysis;
  readonly grid: Size3;
  readonly isUnrolled: boolean;
  /** The buffers that are given a dense copy, being strided or sharing memory with an output. */
  readonly copied: readonly number[];
  readonly rewrite: MatrixRewrite | undefined;
  readonly isElementwise: boolean;
};

type KernelNode = Node<KernelAttributes>;

const lengthOf = ({ view }: Operand): number => elementCount(view.shape);

function planAsElements(
  { attributes: { analysis }, outputs }: KernelNode,
  operands: readonly Operand[],
  planner: Planner,
): void {
  const program = analysis.elementProgram;
  const loaded = analysis.loaded.flatMap((binding) => operands[binding] ?? []);
  const [first] = [...loaded, ...outputs];
  if (!program || !first) return;
  const flattened = ({ buffer, view }: Operand): Operand => ({
    buffer,
    view: { ...denseView(view.type, first.view.shape), offset: view.offset },
  });
  planner.add({ kind: "element", program }, loaded.map(flattened), outputs.map(flattened));
}

function planAsWritten(
  { attributes, outputs, effect }: KernelNode,
  operands: readonly Operand[],
  planner: Planner,
): void {
  const { analysis, grid, isUnrolled } = attributes;
  const { read, written, loaded, matrixShapes } = analysis;
  const { capabilities } = planner.target;
  const bound = operands.map((operand, binding) => {
    const slot = written.includes(binding) ? read.length + written.indexOf(binding) : read.indexOf(binding);
    return { ...bindView(slot, operand.view, capabilities), length: lengthOf(operand) };
  });

  const isChecked = capabilities.checksAccesses === true;
  const guards: Guards = isChecked ? "none" : bound.some(({ offset }) => offset > 0) ? "offsets" : "lengths";
  const key = `${analysis.key} ${String(isUnrolled)} ${guards}`;
  const build = (): ReturnType<Analysis["form"]> => analysis.form(isUnrolled, guards, capabilities);
  const step: Step = {
    program: { key, build },
    // An empty tensor is usually bound as one element, which a checking device would not know to refuse.
    buffers: bound.map(({ binding, length }) =>
      isChecked && length === 0 ? { ...binding, sizeBytes: 0 } : binding,
    ),
    scalars: [],
    takesArguments: true,
    grid,
  };

  const [output] = outputs;
  planner.add(
    {
      kind: "planned",
      key: `${key} ${grid.join()}`,
      plan: (_, { epilogue }) =>
        epilogue && output
          ? planUserProducer({ step, kernel: build(), output: output.view }, epilogue, capabilities)
          : { steps: [step] },
      takesEpilogue:
        effect === "writes" &&
        outputs.length === 1 &&
        output?.view.offset === 0 &&
        !written.some((one) => loaded.includes(one)),
      extraWords: bound.flatMap(
        ({ offset, length }) => ({ none: [], lengths: [length], offsets: [length, offset] })[guards],
      ),
      needs: matrixShapes.some(({ operand }) => operand !== "i8") ? ["accumulation-order"] : undefined,
    },
    read.flatMap((binding) => operands[binding] ?? []),
    outputs,
  );
}

export const kernelPrimitive: Primitive<KernelAttributes> = {
  name: "launch",
  isElementwise: true,
  plan(node, planner) {
    const {
      attributes: { analysis, copied, rewrite, isElementwise },
      inputs,
      outputs,
    } = node;
    const operands = analysis.kernel.buffers.flatMap((_, binding) => {
      const operand = outputs[analysis.written.indexOf(binding)] ?? inputs[analysis.read.indexOf(binding)];
      return operand && copied.includes(binding) ? denseCopy(planner, operand) : (operand ?? []);
    });
    if (rewrite) planMatrixRewrite(rewrite, operands, planner);
    else if (isElementwise) planAsElements(node, operands, planner);
    else planAsWritten(node, operands, planner);
  },
};
