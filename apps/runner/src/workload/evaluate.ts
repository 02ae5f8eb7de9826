// Turns a case into calls of the library. They only queue work, and are checked as they are made.

import * as core from "@samebit/core";
import type { Runtime, Signature, Tensor } from "@samebit/core";
import { describeFailure, Failure } from "../failure.js";
import { isReference } from "./fields.js";
import { operations } from "./operations.js";
import { inCase } from "./sweep.js";
import { resultNames, type Case, type Input } from "./workload.js";

export type Values = ReadonlyMap<string, Tensor>;

/** Gives a foreseen error the line of the workload that caused it. */
export function placed(
  error: unknown,
  { place, name }: { place: string; name: string },
  label: string,
): unknown {
  const failure = describeFailure(error);
  return failure ? new Failure(`${place}: ${name}: ${failure.message}${inCase(label)}`, failure.kind) : error;
}

export async function makeInputs(
  { inputs, label }: Case,
  make: (input: Input) => Promise<Tensor>,
): Promise<Values> {
  const values = new Map<string, Tensor>();
  for (const input of inputs) {
    try {
      values.set(input.name, await make(input));
    } catch (error) {
      for (const tensor of values.values()) tensor.dispose();
      throw placed(error, input, label);
    }
  }
  return values;
}

function resolve(argument: unknown, values: ReadonlyMap<string, unknown>): unknown {
  if (isReference(argument)) return values.get(argument.tensor);
  if (typeof argument !== "object" || argument === null) return argument;
  if (Array.isArray(argument)) return argument.map((item) => resolve(item, values));
  return Object.fromEntries(Object.entries(argument).map(([key, item]) => [key, resolve(item, values)]));
}

/** The inputs and every step's results, by name. `apply` takes a step's arguments, and then its options. */
export function applySteps<V>(
  { steps, label }: Case,
  inputs: ReadonlyMap<string, V>,
  apply: (signature: Signature, given: unknown[]) => readonly V[],
): ReadonlyMap<string, V> {
  const values = new Map(inputs);
  for (const step of steps) {
    try {
      const options = { ...(resolve(step.options, values) as object), grants: step.grants };
      const given = [...step.args.map((argument) => resolve(argument, values)), options];
      const names = resultNames(step);
      apply(operations.get(step.op) as Signature, given).forEach((value, at) =>
        values.set(names[at] ?? step.name, value),
      );
    } catch (error) {
      throw placed(error, step, label);
    }
  }
  return values;
}

export function queueSteps(runtime: Runtime, one: Case, inputs: Values): Values {
  return applySteps(one, inputs, ({ name, takesRuntime, results, writesInPlace }, given) => {
    // The schema has given the arguments their kinds, and the library checks their shapes and types.
    const operation = core[name as keyof typeof core] as (...all: unknown[]) => unknown;
    if (writesInPlace) {
      // A step never changes an earlier value, so this writes into a copy.
      const [target, ...rest] = given as [Tensor, ...unknown[]];
      const copy = core.cast(target, target.dtype);
      operation(copy, ...rest);
      return [copy];
    }
    const result = takesRuntime ? operation(runtime, ...given) : operation(...given);
    if (results === "list") return result as Tensor[];
    return results?.map((key) => (result as Record<string, Tensor>)[key] as Tensor) ?? [result as Tensor];
  });
}
