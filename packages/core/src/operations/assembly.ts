// Operations that copy tensors into parts of another.

import { copyProgram, sliceView } from "@samebit/generators";
import { invalid } from "../errors.js";
import type { DType } from "../tensor/host-data.js";
import { formatShape, normaliseAxis } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";
import { commonType } from "./operator.js";

function checkOtherAxes(call: Call, { shape: a }: Tensor, { shape: b }: Tensor, axis: number): void {
  if (a.length === b.length && a.every((length, at) => at === axis || length === b[at])) return;
  throw call.invalid(`the shapes ${formatShape(a)} and ${formatShape(b)} may differ only along axis ${axis}`);
}

function copyInto(call: Call, target: Tensor, source: Tensor, axis: number, start: number): void {
  if (source.size === 0) return;
  const part = sliceView(target.view, axis, start, start + (source.shape[axis] ?? 0));
  const work = { kind: "element" as const, program: copyProgram(target.dtype) };
  call.queue(work, [call.operand(source)], [call.operand(target, part)]);
}

/** Joins tensors along an axis (0) that they already have. */
export function concat<T extends DType>(
  tensors: readonly Tensor<T>[],
  options?: CallOptions & { readonly axis?: number | undefined },
): Tensor<T> {
  const given: unknown = tensors;
  if (!Array.isArray(given)) throw invalid("concat", "expected an array of tensors");
  const call = new Call("concat", tensors, options).withArguments([tensors]);
  const first = tensors.reduce((earliest) => earliest);
  const axis = normaliseAxis("concat", options?.axis ?? 0, first.shape.length);
  commonType(call, tensors);
  for (const tensor of tensors) checkOtherAxes(call, first, tensor, axis);
  const length = tensors.reduce((sum, { shape }) => sum + (shape[axis] ?? 0), 0);
  const result = call.result(first.dtype, first.shape.with(axis, length));
  let start = 0;
  for (const tensor of tensors) {
    copyInto(call, result, tensor, axis, start);
    start += tensor.shape[axis] ?? 0;
  }
  return result;
}

/**
 * Overwrites `target` in place, from `start` along an axis (0), with all of `source`. Its views see the change.
 * Earlier calls read the old values, and later ones the new.
 */
export function writeRows<T extends DType>(
  target: Tensor<T>,
  source: Tensor<NoInfer<T>>,
  options?: CallOptions & { readonly start?: number | undefined; readonly axis?: number | undefined },
): void {
  const call = new Call("writeRows", [target, source], options);
  const axis = normaliseAxis("writeRows", options?.axis ?? 0, target.shape.length);
  commonType(call, [target, source]);
  checkOtherAxes(call, target, source, axis);
  const [start, rows = 0, room = 0] = [options?.start ?? 0, source.shape[axis], target.shape[axis]];
  if (!Number.isInteger(start) || start < 0)
    throw call.invalid(`\`start\` must be a whole number, and not negative; it is ${start}`);
  if (start + rows > room)
    throw call.invalid(`${rows} rows from ${start} pass the end of the target's ${room}`);
  const { shape, strides } = target.view;
  if (target.size > 0 && shape.some((length, at) => length > 1 && strides[at] === 0))
    throw call.invalid("the target is a broadcast view, whose elements share memory; write into a copy");

  const copy = call.operand(source).storage === call.operand(target).storage ? call.copy(source) : undefined;
  copyInto(call, target, copy ?? source, axis, start);
  copy?.dispose();
}
