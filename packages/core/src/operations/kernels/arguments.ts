// Checks a launch's arguments against the parameters that its kernel declared.

import type { DefinedKernel, ElementType, KernelParameters } from "@samebit/kernel";
import { elementBytes, type Size3 } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { argumentWords, bindView, type View } from "@samebit/generators";
import { invalid, SamebitError } from "../../errors.js";
import { fitNumber } from "../../memory/host-data.js";
import { isContiguous } from "../../graph/layout.js";
import { Tensor } from "../../tensor/tensor.js";
import { checkFields } from "../parameters.js";
import type { Analysis } from "./analysis.js";

export type KernelArguments<P extends KernelParameters> = {
  readonly [N in keyof P]: P[N] extends
    { readonly input: infer E extends ElementType } | { readonly output: infer E extends ElementType }
    ? Tensor<E>
    : number;
};

/** Give one of the two, along up to three axes. */
export type LaunchSize =
  | { readonly workgroups: number | readonly number[]; readonly invocations?: undefined }
  | {
      /** Rounded up to whole workgroups. */
      readonly invocations: number | readonly number[];
      readonly workgroups?: undefined;
    };

/** The tensors in the order of the kernel's buffers, and the words of its scalars. */
export function checkArguments(
  { name, parameters }: DefinedKernel,
  given: Readonly<Record<string, unknown>>,
): { tensors: Tensor[]; words: number[] } {
  const fields = Object.fromEntries(Object.keys(parameters).map((key) => [key, "unchecked"] as const));
  checkFields(name, { ...given }, { fields }, "it has no parameter");

  const tensors: Tensor[] = [];
  const words: number[] = [];
  for (const [key, parameter] of Object.entries(parameters)) {
    const value = (given as typeof given | undefined)?.[key];
    if (typeof parameter === "string") {
      if (typeof value !== "number") throw invalid(name, `${key} must be a number`);
      words.push(...argumentWords(parameter, fitNumber(`${name}: ${key}`, parameter, value)));
      continue;
    }
    const dtype = "input" in parameter ? parameter.input : parameter.output;
    if (!(value instanceof Tensor)) throw invalid(name, `${key} must be a tensor of ${dtype}`);
    const tensor = value as Tensor;
    if (tensor.dtype !== dtype)
      throw invalid(name, `${key} must be ${dtype}, not ${tensor.dtype}; cast it first`);
    if ("output" in parameter && !isContiguous(tensor.view)) {
      throw invalid(
        name,
        `${key} is written, so it cannot be a transposed, reversed, strided or broadcast view`,
      );
    }
    tensors.push(tensor);
  }
  return { tensors, words };
}

export function checkGrid({ name, workgroupSize }: DefinedKernel, size: LaunchSize | undefined): Size3 {
  const { workgroups, invocations } = size ?? {};
  const lengths = [workgroups ?? invocations ?? []].flat();
  const whole = lengths.every((length) => Number.isInteger(length) && length >= 0);
  if (
    (workgroups === undefined) === (invocations === undefined) ||
    !whole ||
    lengths.length < 1 ||
    lengths.length > 3
  ) {
    throw invalid(name, "give either `workgroups` or `invocations`, as one to three whole numbers");
  }
  const [x = 1, y = 1, z = 1] = lengths.map((length, axis) =>
    workgroups === undefined ? Math.ceil(length / (workgroupSize[axis] ?? 1)) : length,
  );
  const [width, height, depth] = workgroupSize;
  if (Math.max(x * width, y * height, z * depth) > 2 ** 32 || x * y * z > 2 ** 32) {
    throw invalid(name, "a launch has at most 2^32 workgroups, and 2^32 invocations along an axis");
  }
  return [x, y, z];
}

/** For a kernel that runs as it was written. `views` are by its buffers. */
export function checkBindings(
  { name }: DefinedKernel,
  { matrixShapes }: Analysis,
  views: readonly View[],
  capabilities: Capabilities,
): void {
  const { maxBindingBytes } = capabilities.limits;
  for (const view of views) {
    const { binding, offset } = bindView(0, view, capabilities);
    if (binding.sizeBytes > maxBindingBytes) {
      throw new SamebitError(
        "unsupported",
        `${name}: a kernel on this device sees at most ${maxBindingBytes} bytes of a tensor; pass slices`,
      );
    }
    if (matrixShapes.length > 0 && (offset * elementBytes[view.type]) % 16 !== 0)
      throw invalid(name, "a kernel with fragments needs slices that start at a multiple of 16 bytes");
  }
}
