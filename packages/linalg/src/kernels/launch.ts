// Launches a kernel over stacks, in as many parts as the device's limits need.

import { launch, SamebitError, slice } from "@samebit/core";
import type { DefinedKernel, KernelArguments, Tensor } from "@samebit/core";
import { blocksOf } from "../parts.js";

/** A binding may have to start so far before its tensor. */
const ALIGNMENT_BYTES = 256;

const isTensor = (value: unknown): value is Tensor => typeof value === "object";

/** The first axis of every tensor counts the matrices, and so does `workgroupId.y`. Each gets `across` workgroups. */
export function launchOnStacks<K extends DefinedKernel>(
  kernel: K,
  values: KernelArguments<K["parameters"]>,
  across = 1,
): void {
  const tensors = Object.values<unknown>(values).filter(isTensor);
  const [first] = tensors;
  const count = first?.shape[0] ?? 0;
  if (!first || count === 0 || across === 0) return;
  const { id, capabilities } = first.runtime.device;
  const { maxBindingBytes } = capabilities.limits;
  const matrixBytes = Math.max(
    ...tensors.map(({ size, dtype }) => (size / count) * (dtype === "f64" ? 8 : 4)),
  );
  if (
    count * matrixBytes <= maxBindingBytes - ALIGNMENT_BYTES ||
    (count === 1 && matrixBytes <= maxBindingBytes)
  ) {
    launch(kernel, values, { workgroups: [across, count] });
    return;
  }

  const most = Math.floor((maxBindingBytes - ALIGNMENT_BYTES) / matrixBytes);
  if (most === 0) {
    const problem = `a matrix takes ${matrixBytes} bytes, and a kernel on ${id} sees at most ${maxBindingBytes}`;
    throw new SamebitError("unsupported", `${kernel.name}: ${problem}; use another device`);
  }
  for (const [start, end] of blocksOf(count, most)) {
    first.runtime.scope(() => {
      const parts = Object.entries<unknown>(values).map(([name, value]) => [
        name,
        isTensor(value) ? slice(value, { start, end }) : value,
      ]);
      launch(kernel, Object.fromEntries(parts) as typeof values, { workgroups: [across, end - start] });
    });
  }
}

/**
 * Some devices end a kernel's loops after so many turns in all. This gives how many of a kernel's steps fit one
 * launch, from the turns of the innermost loops in each. Half of the bound is left for the other loops.
 */
export function stepsPerLaunch({ runtime, shape }: Tensor, turns: number): number {
  const { id, arithmetic } = runtime.device;
  const steps = Math.floor(
    Math.min(arithmetic.maxLoopIterations ?? Infinity, Number.MAX_SAFE_INTEGER) / (2 * turns),
  );
  if (steps > 0) return steps;
  const problem = `${id} ends a kernel's loops too early for a matrix of ${shape[1] ?? 0} rows`;
  throw new SamebitError("unsupported", `${problem}; use another device`);
}
