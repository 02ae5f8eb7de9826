// Launches a user's kernel. Where the kernel's form allows, it is queued so that it can fuse.

import type { DefinedKernel, KernelParameters } from "@samebit/kernel";
import { elementBytes } from "@samebit/kernel/ir";
import { bindView, denseView, elementCount, planUserProducer, type Step } from "@samebit/generators";
import { SamebitError } from "../errors.js";
import { Call, type CallOptions } from "../operations/call.js";
import { prepareKernel } from "../queue/compiler.js";
import type { Operand, PlannedWork } from "../queue/task.js";
import type { Runtime } from "../runtime.js";
import { isContiguous } from "../tensor/layout.js";
import { analyse, type Analysis, type Guards } from "./analysis.js";
import { checkArguments, checkGrid, type KernelArguments, type LaunchSize } from "./arguments.js";

import { queueOnMatrixUnits } from "./matrix-rewrite.js";
import type { Request } from "./request.js";

export type LaunchOptions = LaunchSize & CallOptions;

const OPTION_NAMES = ["workgroups", "invocations", "grants"];

const lengthOf = ({ view }: Operand): number => elementCount(view.shape);

/** How many elements a per-element kernel stores in this launch. */
function coveredCount({ analysis: { kernel, perElement }, words, grid }: Request): number | undefined {
  if (!perElement || grid[1] !== 1 || grid[2] !== 1) return undefined;
  const { bound } = perElement;
  return Math.min(
    grid[0] * kernel.workgroupSize[0],
    (bound?.kind === "scalar" ? words[bound.word] : bound?.value) ?? Infinity,
  );
}

function queueAsElements(request: Request): boolean {
  const { call, analysis, operands, written, words } = request;
  const [program, count] = [analysis.elementProgram, coveredCount(request)];
  const loaded = analysis.loaded.flatMap((binding) => operands[binding] ?? []);
  const [first] = [...loaded, ...written];
  if (!program || !first || !operands.every((operand) => lengthOf(operand) === count)) return false;
  if (!call.policy.consider("epilogue", [{}]).applied) return false;
  const reshaped = ({ storage, view }: Operand): Operand => ({
    storage,
    view: { ...denseView(view.type, first.view.shape), offset: view.offset },
  });
  call.queue({ kind: "element", program }, loaded.map(reshaped), written.map(reshaped), words);
  return true;
}

function queueAsWritten(request: Request): void {
  const { call, analysis, unrolled, operands, written, grid } = request;
  const { capabilities } = call.engine.target;
  const loaded = new Set(analysis.loaded.map((binding) => operands[binding]));
  const inputs = operands.filter((operand) => loaded.has(operand) || !written.includes(operand));
  const bound = operands.map((operand) => {
    const slot = written.includes(operand)
      ? inputs.length + written.indexOf(operand)
      : inputs.indexOf(operand);
    return { ...bindView(slot, operand.view, capabilities), operand };
  });
  for (const { binding, offset, operand } of bound) {
    const { maxBindingBytes } = capabilities.limits;
    if (binding.sizeBytes > maxBindingBytes) {
      throw new SamebitError(
        "unsupported",
        `${call.name}: a kernel on this device sees at most ${maxBindingBytes} bytes of a tensor; pass slices`,
      );
    }
    if (analysis.matrixShapes.length > 0 && (offset * elementBytes[operand.view.type]) % 16 !== 0) {
      throw call.invalid("a kernel with fragments needs slices that start at a multiple of 16 bytes");
    }
  }

  const checked = capabilities.checksAccesses === true;
  const guards: Guards = checked ? "none" : bound.some(({ offset }) => offset > 0) ? "offsets" : "lengths";
  const extents = bound.flatMap(
    ({ offset, operand }) =>
      ({ none: [], lengths: [lengthOf(operand)], offsets: [lengthOf(operand), offset] })[guards],
  );
  const key = `${analysis.key} ${String(unrolled)} ${guards}`;
  const build = (): ReturnType<Analysis["form"]> => analysis.form(unrolled, guards);
  const step: Step = {
    program: { key, build },
    // An empty tensor is usually bound as one element, which a checking device would not know to refuse.
    buffers: bound.map(({ binding, operand }) =>
      checked && lengthOf(operand) === 0 ? { ...binding, sizeBytes: 0 } : binding,
    ),
    scalars: [],
    takesArguments: true,
    grid,
  };

  const [output, ...others] = written;
  const feeds =
    output &&
    others.length === 0 &&
    !loaded.has(output) &&
    output.view.offset === 0 &&
    lengthOf(output) === coveredCount(request);
  const work: PlannedWork = {
    kind: "planned",
    key: `${key} ${grid.join()}`,
    plan: () => ({ steps: [step] }),
    planWith: feeds
      ? (_, consumer) =>
          planUserProducer({ step, kernel: build(), output: output.view }, consumer, capabilities)
      : undefined,
    needs: analysis.matrixShapes.some(({ operand }) => operand !== "i8") ? ["accumulation-order"] : undefined,
  };
  call.queue(work, inputs, written, [...request.words, ...extents]);
}

/**
 * Queues a kernel, which writes its `output` tensors in place. An `input` is read as it stood before the
 * launch, even where it shares memory with an output.
 */
export function launch<P extends KernelParameters>(
  kernel: DefinedKernel<P>,
  values: NoInfer<KernelArguments<P>>,
  options: LaunchOptions,
): void {
  const analysis = analyse("launch", kernel);
  const { tensors, words } = checkArguments(kernel, values);
  const grid = checkGrid(kernel, options);
  const call = new Call(kernel.name, tensors, options, undefined, OPTION_NAMES).withArguments([
    kernel,
    ...tensors,
  ]);
  const unrolled = analysis.admit(call.engine, call.policy);
  const writes = (binding: number): boolean => kernel.buffers[binding]?.writable === true;
  const targets = tensors
    .filter((_, binding) => writes(binding))
    .map((tensor) => call.operand(tensor).storage);
  if (new Set(targets).size < targets.length)
    throw call.invalid("two of its outputs are views of the same memory");

  const dense = tensors.map((tensor, binding) =>
    writes(binding) || (isContiguous(tensor.view) && !targets.includes(call.operand(tensor).storage))
      ? tensor
      : call.copy(tensor),
  );
  try {
    // Each buffer gets an operand of its own, even where one tensor is passed twice.
    const operands = dense.map((tensor) => ({ ...call.operand(tensor) }));
    const request = {
      call,
      analysis,
      unrolled,
      operands,
      written: operands.filter((_, binding) => writes(binding)),
      words,
      grid,
    };
    if (!queueOnMatrixUnits(request) && !queueAsElements(request)) queueAsWritten(request);
  } finally {
    for (const tensor of dense) if (!tensors.includes(tensor)) tensor.dispose();
  }
}

/** The source that the runtime's device is given for a kernel that runs on its own. */
export function kernelSource(runtime: Runtime, kernel: DefinedKernel, options?: CallOptions): string {
  const analysis = analyse("kernelSource", kernel);
  const { engine, policy } = new Call(kernel.name, [], options, runtime.engine, OPTION_NAMES);
  const { open, target } = engine;
  const form = analysis.form(
    analysis.admit(engine, policy),
    target.capabilities.checksAccesses ? "none" : "lengths",
  );
  const ready = prepareKernel(form, policy, false, target);
  return open.device.source(ready.kernel, ready.options);
}
