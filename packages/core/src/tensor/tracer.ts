// While `compile` traces a function, calls are recorded here and nothing runs. Tracing is synchronous, so one
// variable says whether it is under way.

import { invalid } from "../errors.js";
import type { Engine } from "../execute/engine.js";
import { Recording } from "../execute/recording.js";
import type { Claim } from "../memory/claim.js";
import { lineOf, originOf } from "../stack.js";

/** A tensor, as far as a tracer needs to know. */
export interface TensorHandle {
  readonly claim: Claim;
}

let active: Tracer | undefined;

export function activeTracer(): Tracer | undefined {
  return active;
}

export class Tracer {
  readonly recording = new Recording();
  /** The tensors that exist only in the trace. */
  readonly made = new Set<TensorHandle>();
  /** Those from outside that it uses. */
  readonly captured = new Set<TensorHandle>();
  /** Those that it made from host data. */
  readonly constants: TensorHandle[] = [];
  engine: Engine | undefined;
  /** It stands even where the function catches it, or is async. */
  refusal: Error | undefined;

  trace<T>(body: () => T): T {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- It is what the variable is for.
    active = this;
    try {
      return body();
    } finally {
      active = undefined;
    }
  }

  enter(operation: string, engine: Engine, tensors: readonly TensorHandle[]): void {
    this.engine ??= engine;
    if (engine !== this.engine) throw invalid(operation, "a compiled function can use only one runtime");
    for (const tensor of tensors) if (!this.made.has(tensor)) this.captured.add(tensor);
  }
}

/** Throws, with the line that called `callee`, if a function is being traced. */
export function refuseWhileTracing(
  operation: string,
  problem: string,
  callee: (...given: never[]) => unknown,
): void {
  if (!active) return;
  const line = lineOf(originOf(callee));
  const error = invalid(operation, `${problem} while compile traces a function${line ? `, at ${line}` : ""}`);
  active.refusal ??= error;
  throw error;
}

export const NO_READING = "no values can be read or waited for";
