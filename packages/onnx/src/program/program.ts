// Runs a graph's steps in turn. Each run of instructions is a compiled function.

import { cast, compile, reshape, type CompiledFunction, type Tensor } from "@samebit/core";
import { damaged } from "../errors.js";
import type { Subgraphs } from "../operators/operator.js";
import { read, tensorOf } from "../values/transfer.js";
import {
  disposeValue,
  isSequence,
  mapTensors,
  onDevice,
  type TensorValue,
  type Value,
} from "../values/value.js";
import type { Analysis, Instruction } from "./analysis.js";
import { atNode } from "./node-error.js";
import { isControl, stepsOf, type Step } from "./steps.js";
import {
  callOf,
  lookupIn,
  storeResults,
  subgraphOf,
  traceInstructions,
  type Context,
  type Lookup,
} from "./trace.js";

type Segment = CompiledFunction<[inputs: Value[]], Value[]>;

/** A handle of its own, so that it can be disposed without regard to what else names the same memory. */
const withOwnHandle = (value: TensorValue): TensorValue =>
  value.tensor ? { ...value, tensor: reshape(value.tensor, value.shape) } : value;

export class Program {
  readonly #analysis: Analysis;
  readonly #context: Context;
  readonly #steps: readonly (Step & { readonly segment: Segment })[];
  readonly #subprograms = new Map<Analysis, Program>();

  /** A model's outputs are copies on the device, since a view would let the caller write to a weight. */
  constructor(analysis: Analysis, context: Context, isModel: boolean) {
    this.#analysis = analysis;
    this.#context = context;
    const copy = (value: TensorValue): TensorValue => {
      const tensor = tensorOf(context.runtime, value);
      return onDevice(cast(tensor, tensor.dtype), value.type);
    };
    this.#steps = stepsOf(analysis).map((step, at, { length }) => ({
      ...step,
      segment: this.#compile(step, isModel && at === length - 1 ? copy : withOwnHandle),
    }));
  }

  /** The inputs stay the caller's, and the outputs become the caller's. */
  async run(inputs: readonly Value[], outer?: Lookup): Promise<Value[]> {
    const names = this.#analysis.inputs;
    if (inputs.length !== names.length)
      throw damaged(`its graph has ${names.length} inputs, and is given ${inputs.length}`);
    const values = new Map(names.map((name, at) => [name, inputs[at] as Value]));
    const lookup = lookupIn(values, this.#analysis, this.#context, outer);
    const owned = new Map<string, Value>();
    try {
      for (const step of this.#steps) {
        for (const name of step.reads) {
          const value = lookup(name);
          if (value && !isSequence(value) && !value.data) values.set(name, await read(value));
        }
        if (isControl(step)) await this.#control(step.instructions[0] as Instruction, lookup, owned);
        else {
          const results = this.#replay(step, lookup);
          if (step === this.#steps.at(-1)) return results;
          for (const [at, name] of step.outputs.entries()) owned.set(name, results[at] as Value);
        }
        for (const name of step.outputs) values.set(name, owned.get(name) as Value);
        for (const name of step.frees) disposeValue(owned.get(name));
      }
      throw new RangeError("A program must end with a segment");
    } finally {
      for (const value of owned.values()) disposeValue(value);
    }
  }

  dispose(): void {
    for (const { segment } of this.#steps) segment.dispose();
    for (const program of this.#subprograms.values()) program.dispose();
  }

  #compile({ inputs, instructions, outputs }: Step, give: (value: TensorValue) => TensorValue): Segment {
    return compile((given: Value[]) => {
      const values = new Map(inputs.map((name, at) => [name, given[at] as Value]));
      const lookup = lookupIn(values, this.#analysis, this.#context);
      traceInstructions(instructions, values, lookup, this.#context);
      return outputs.map((name) => mapTensors(lookup(name) as Value, give));
    });
  }

  #replay({ inputs, known, segment }: Step & { readonly segment: Segment }, lookup: Lookup): Value[] {
    const uploads: Tensor[] = [];
    const withoutData = (value: TensorValue): TensorValue => {
      const tensor = tensorOf(this.#context.runtime, value);
      if (!value.tensor) uploads.push(tensor);
      return value.data ? onDevice(tensor, value.type) : value;
    };
    try {
      return segment(
        inputs.map((name) =>
          known.has(name) ? (lookup(name) as Value) : mapTensors(lookup(name) as Value, withoutData),
        ),
      );
    } finally {
      for (const tensor of uploads) tensor.dispose();
    }
  }

  async #control(instruction: Instruction, lookup: Lookup, owned: Map<string, Value>): Promise<void> {
    const subgraphs: Subgraphs = {
      trace() {
        throw new RangeError("A subgraph cannot be traced between schedules");
      },
      run: (attribute, inputs) => {
        const analysis = subgraphOf(instruction, attribute);
        const program = this.#subprograms.get(analysis) ?? new Program(analysis, this.#context, false);
        this.#subprograms.set(analysis, program);
        return program.run(inputs, lookup);
      },
    };
    const call = callOf(instruction, lookup, this.#context);
    try {
      const results = (await instruction.operator.control?.(call, subgraphs)) ?? [];
      for (const [at, value] of results.entries()) if (!call.wants(at)) disposeValue(value);
      storeResults(call, results, owned);
    } catch (error) {
      throw atNode(instruction.node, error);
    }
  }
}
