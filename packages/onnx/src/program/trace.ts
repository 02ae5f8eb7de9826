// Runs instructions while `compile` traces.

import type { Runtime } from "@samebit/core";
import { damaged, unsupported } from "../errors.js";
import { Call, type Result } from "../operators/call.js";
import type { Results, Subgraphs } from "../operators/operator.js";
import type { Value } from "../values/value.js";
import type { Analysis, Instruction } from "./analysis.js";
import { atNode } from "./node-error.js";
import type { Weights } from "./weights.js";

export interface Context {
  readonly runtime: Runtime;
  readonly weights: Weights;
}

export type Lookup = (name: string) => Value | undefined;

/** A graph's own values come first, then its constants, and then the values around it. */
export function lookupIn(
  values: ReadonlyMap<string, Value>,
  analysis: Analysis,
  { weights }: Context,
  outer?: Lookup,
): Lookup {
  return (name) => {
    if (values.has(name)) return values.get(name);
    const stored = analysis.constant(name);
    return stored ? weights.get(stored) : outer?.(name);
  };
}

export const callOf = ({ node }: Instruction, lookup: Lookup, { runtime, weights }: Context): Call =>
  new Call(
    runtime,
    node,
    node.inputs.map((name) => (name ? lookup(name) : undefined)),
    weights.get(node)?.tensor,
  );

export function subgraphOf({ subgraphs }: Instruction, attribute: string): Analysis {
  const analysis = subgraphs.get(attribute);
  if (!analysis) throw damaged(`the graph ${attribute} is missing`);
  return analysis;
}

export function storeResults(
  call: Call,
  results: Results,
  values: { set(name: string, value: Value): void },
): void {
  const list: readonly Result[] = Array.isArray(results) ? results : [results];
  for (const [at, name] of call.node.outputs.entries()) {
    if (!name) continue;
    const value = call.typed(list[at]);
    if (value === undefined) throw unsupported(`output ${at} is not supported`);
    values.set(name, value);
  }
}

function subgraphsOf(instruction: Instruction, outer: Lookup, context: Context): Subgraphs {
  return {
    trace(attribute) {
      const [analysis, values] = [subgraphOf(instruction, attribute), new Map<string, Value>()];
      if (analysis.inputs.length > 0) throw damaged(`the graph ${attribute} must have no inputs`);
      const lookup = lookupIn(values, analysis, context, outer);
      traceInstructions(analysis.instructions, values, lookup, context);
      return analysis.outputs.map((name) => lookup(name) as Value);
    },
    run: () => Promise.reject(new RangeError("A subgraph cannot be run while tracing")),
  };
}

export function traceInstructions(
  instructions: readonly Instruction[],
  values: Map<string, Value>,
  lookup: Lookup,
  context: Context,
): void {
  for (const instruction of instructions) {
    const { node, operator, mode } = instruction;
    const call = callOf(instruction, lookup, context);
    try {
      const results =
        mode === "fold"
          ? operator.fold?.(call)
          : operator.run?.(call, subgraphsOf(instruction, lookup, context));
      storeResults(call, results, values);
    } catch (error) {
      throw atNode(node, error);
    }
  }
}
