// What the methods of scattering share. Only the values along one line can meet in an entry.

import type { KernelBuilder } from "@samebit/kernel/internal";
import type { Capabilities } from "@samebit/plugin-api";
import type { SlotView } from "../../elementwise/job.js";
import { planElements } from "../../elementwise/plan.js";
import type { ElementProgram } from "../../elementwise/program.js";
import { pick } from "../../lists.js";
import type { Step } from "../../plan.js";
import { createFrame, dimensionOf, mergedDimensions, UNIT } from "../frame.js";
import type { Dimension, Frame, Place, Word } from "../frame.js";
import { tableAlong, type IndexedJob, type Piece } from "../job.js";

/** The indices and the values have one shape, and the target differs from it only along the axis. None is empty. */
export interface Scatter {
  /** It is changed in place. */
  readonly target: SlotView;
  readonly indices: SlotView;
  readonly values: SlotView;
  readonly axis: number;
  /** Each value is added to its entry, and the target has their compute type. Otherwise it takes the entry's place. */
  readonly adds: boolean;
  /** An index out of range chooses the entry at the nearer end. Otherwise its value is dropped. */
  readonly clamps: boolean;
}

export function jobOf({ target, indices, values, axis, clamps }: Scatter): IndexedJob {
  const view = tableAlong(target.view, axis, [pick(values.view.shape, axis)]);
  return { table: { ...target, view }, indices, values, clamps };
}

/** The indices, without the lines that only repeat others. */
export function distinctLines({ indices: { slot, view }, axis }: Scatter): SlotView {
  const shape = view.shape.map((length, at) => (at !== axis && view.strides[at] === 0 ? 1 : length));
  return { slot, view: { ...view, shape } };
}

/** Its axes of one take their lengths from the shape, which has its rank. */
export function stretched({ slot, view }: SlotView, shape: readonly number[]): SlotView {
  const strides = view.strides.map((stride, axis) => (view.shape[axis] === 1 ? 0 : stride));
  return { slot, view: { ...view, shape, strides } };
}

/** The frame has an element for each line. Its columns are an axis after that of the lines, if there is one. */
export function linesOf(
  piece: Piece,
  axis: number,
  capabilities: Capabilities,
): { frame: Frame; line: Dimension } {
  const inner = mergedDimensions(piece, axis + 1);
  const columns = inner.pop() ?? UNIT;
  const rows = [...mergedDimensions(piece, 0, axis), ...inner];
  return { frame: createFrame(piece, { rows, columns }, capabilities), line: dimensionOf(piece, axis) };
}

/** The words of `declareLine`. */
export const lineWords = ({ length, strides }: Dimension): number[] => [
  length,
  strides.indices,
  strides.values,
];

/** Gives the length of a line, and the place at a position on one. The table's place stays the same. */
export function declareLine(k: KernelBuilder): { count: Word; at: (start: Place, position: Word) => Place } {
  const word = (name: string): Word => k.scalar(name, "u32");
  const [count, indices, values] = [word("count"), word("stride"), word("stride")];
  const at = (start: Place, position: Word): Place => ({
    table: start.table,
    indices: start.indices.add(position.mul(indices)),
    values: start.values.add(position.mul(values)),
  });
  return { count, at };
}

export function workgroupSizeOf({ serialLanes, limits }: Capabilities): number {
  return serialLanes ? 1 : Math.min(128, limits.maxWorkgroupInvocations, limits.maxWorkgroupSize[0]);
}

/** Runs a program whose arguments the plan knows, and which so takes none from the call. */
export function elementSteps(
  program: ElementProgram,
  inputs: readonly SlotView[],
  output: SlotView,
  words: readonly number[],
  capabilities: Capabilities,
): Step[] {
  const job = { program, shape: output.view.shape, inputs, outputs: [output] };
  return planElements(job, capabilities).map((step) => ({
    ...step,
    scalars: [...step.scalars, ...words],
    takesArguments: false,
  }));
}
