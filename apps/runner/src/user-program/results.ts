// What a program gives, as tensors by name. Those in nested objects and arrays get names such as `qr.q` and `layers.0`.

import type { Runtime, Tensor } from "@samebit/core";
import { Failure } from "../failure.js";
import type { ProgramFile } from "./load.js";

/** By its methods, since it may be of another copy of the library. */
const isTensor = (value: unknown): value is Tensor =>
  typeof (value as Partial<Tensor> | null | undefined)?.readBytes === "function";

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function entriesOf(value: unknown): [unknown, unknown][] | undefined {
  if (value instanceof Map || Array.isArray(value)) return [...value.entries()];
  return tagOf(value) === "Object" ? Object.entries(value as object) : undefined;
}

function described(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (value instanceof Promise) return "a promise, which it must await";
  return `a value of type ${typeof value === "object" ? tagOf(value) : typeof value}`;
}

export function tensorsOf(file: ProgramFile, result: unknown, runtime: Runtime): Map<string, Tensor> {
  const refuse = (problem: string): Failure => new Failure(`${file.path}: ${problem}`);
  const tensors = new Map<string, Tensor>();

  function add(name: string, tensor: Tensor): void {
    if (tensors.has(name)) throw refuse(`two results are named "${name}"`);
    if (tensor.disposed)
      throw refuse(`the result "${name}" was disposed; leave out its \`using\`, or keep it`);
    // It would have the same bits on every run, and so seem to be verified.
    if (tensor.runtime !== runtime)
      throw refuse(`the result "${name}" is on a runtime of the program's own; use the one that it is given`);
    tensors.set(name, tensor);
  }

  function visit(name: string, value: unknown, holders: readonly unknown[]): void {
    const entries = isTensor(value) ? undefined : entriesOf(value);
    if (isTensor(value)) add(name, value);
    else if (!entries)
      throw refuse(`the result "${name}" is ${described(value)}; give a tensor, such as from runtime.tensor`);
    else if (holders.includes(value)) throw refuse(`the result "${name}" holds itself`);
    else for (const [key, item] of entries) visit(`${name}.${String(key)}`, item, [...holders, value]);
  }

  const named = isTensor(result) || Array.isArray(result) ? undefined : entriesOf(result);
  if (!named) {
    const given = isTensor(result) ? "one tensor" : Array.isArray(result) ? "an array" : described(result);
    throw refuse(`it must give tensors by name, as in return { loss, weights }, and it gave ${given}`);
  }
  for (const [key, value] of named) visit(String(key), value, [result]);
  if (tensors.size === 0) throw refuse("it gave no tensors, so there is nothing to compare");
  return tensors;
}
