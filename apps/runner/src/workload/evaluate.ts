// Turns a case into calls of the library. They only queue work, and are checked as they are made.

import * as core from "@samebit/core";
import type { Runtime, Tensor, TopKResult } from "@samebit/core";
import { describeFailure, Failure } from "../failure.js";
import { isReference } from "./fields.js";
import { operations } from "./operations.js";
import { inCase } from "./sweep.js";
import { resultNames, type Case, type Input, type Step } from "./workload.js";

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

function resolve(argument: unknown, values: Values): unknown {
  if (isReference(argument)) return values.get(argument.tensor);
  return Array.isArray(argument) ? argument.map((item) => resolve(item, values)) : argument;
}

function apply(runtime: Runtime, step: Step, values: Values): Tensor[] {
  const args = step.args.map((argument) => resolve(argument, values));
  const given = Object.entries(step.options).map(([key, value]) => [key, resolve(value, values)] as const);
  const options = { ...Object.fromEntries(given), grants: step.grants };

  if (step.op === "writeRows") {
    // A step never changes an earlier value, so this writes into a copy.
    const [target, source] = args as [Tensor, Tensor];
    const copy = core.cast(target, target.dtype);
    core.writeRows(copy, source, options);
    return [copy];
  }
  // The schema has given the arguments their kinds, and the library checks their shapes and types.
  const operation = core[step.op] as (...all: unknown[]) => Tensor | TopKResult<core.DType>;
  const result = operation(...(operations.get(step.op)?.creates ? [runtime] : []), ...args, options);
  return "indices" in result ? [result.values, result.indices] : [result];
}

/** The inputs and every step's results, by name. */
export function queueSteps(runtime: Runtime, { steps, label }: Case, inputs: Values): Values {
  const values = new Map(inputs);
  for (const step of steps) {
    try {
      const names = resultNames(step);
      apply(runtime, step, values).forEach((tensor, at) => values.set(names[at] ?? step.name, tensor));
    } catch (error) {
      throw placed(error, step, label);
    }
  }
  return values;
}
