// Whether a kernel fits a device.

import type { Kernel, MatrixShape } from "./kernel.js";
import type { Lanes, Size3 } from "./types.js";
import { survey } from "./walk.js";

export interface Limits {
  readonly maxWorkgroupInvocations: number;
  readonly maxWorkgroupSize: Size3;
  readonly maxWorkgroupBytes: number;
  /** Workgroups along each axis of one launch. */
  readonly maxGrid: Size3;
  /** Buffers in one kernel. */
  readonly maxBindings: number;
  /** The largest range of a buffer that one launch can see. */
  readonly maxBindingBytes: number;
  readonly maxBufferBytes: number;
  /** A power of two, at most 256, that divides the offset of every bound range. */
  readonly bindingAlignmentBytes: number;
  /** At least 128. */
  readonly maxScalarBytes: number;
  /** At least 4. */
  readonly maxVectorLanes: Lanes;
}

/** The part of a device's capabilities that decides which kernels it can run. */
export interface KernelTarget {
  readonly limits: Limits;
  readonly f64: boolean;
  /** The sizes that a kernel may require. Empty where it can require none. */
  readonly subgroupSizes: readonly number[];
  readonly matrixShapes: readonly MatrixShape[];
}

export function matrixShapeName({ m, n, k, operand, accumulator }: MatrixShape): string {
  return `${m}x${n}x${k} ${operand}->${accumulator}`;
}

/** Why the target cannot run the kernel, or `undefined` where it can. */
export function whyUnsupported(kernel: Kernel, target: KernelTarget): string | undefined {
  const { limits } = target;
  const { usesF64, maxLanes, workgroupBytes, fragments } = survey(kernel);
  const [x, y, z] = kernel.workgroupSize;
  const needs: [string, number, number][] = [
    ["invocations in a workgroup", x * y * z, limits.maxWorkgroupInvocations],
    ["invocations along x", x, limits.maxWorkgroupSize[0]],
    ["invocations along y", y, limits.maxWorkgroupSize[1]],
    ["invocations along z", z, limits.maxWorkgroupSize[2]],
    ["bytes of workgroup memory", workgroupBytes, limits.maxWorkgroupBytes],
    ["buffers", kernel.buffers.length, limits.maxBindings],
    ["bytes of scalars", kernel.scalars.length * 4, limits.maxScalarBytes],
    ["vector lanes", maxLanes, limits.maxVectorLanes],
  ];
  for (const [what, needed, most] of needs) {
    if (needed > most) return `it needs ${needed} ${what}, and the device allows ${most}`;
  }
  if (usesF64 && !target.f64) return "it uses f64, which the device does not have";
  const offered = target.matrixShapes.map(matrixShapeName);
  const absent = [...fragments].map(({ shape }) => matrixShapeName(shape)).find((n) => !offered.includes(n));
  if (absent) return `it uses ${absent} fragments, and the device has ${offered.join(", ") || "none"}`;
  if (kernel.subgroupSize !== undefined && !target.subgroupSizes.includes(kernel.subgroupSize)) {
    const sizes = target.subgroupSizes.join(", ") || "none";
    return `it needs subgroups of ${kernel.subgroupSize}, and the device offers ${sizes}`;
  }
  return undefined;
}
