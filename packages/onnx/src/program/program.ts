// Runs a graph's steps in turn.

import { damaged } from "../errors.js";
import type { Subgraphs } from "../operators/operator.js";
import { disposeValue, type Value } from "../values/value.js";
import type { Analysis, Instruction } from "./analysis.js";
import { keyOf, piecesOf, signaturesOf } from "./growth.js";
import { atNode } from "./node-error.js";
import { RunValues } from "./run-values.js";
import { compileSegment, replay, type Segment } from "./segment.js";
import { isControl, stepsOf, type Step } from "./steps.js";
import { callOf, lookupIn, storeResults, subgraphOf, type Context, type Lookup } from "./trace.js";

export class Program {
  readonly #analysis: Analysis;
  readonly #context: Context;
  /** A `control` step has no segment. */
  #steps: ReadonlyMap<Step, Segment | undefined>;
  /** Where the steps are to be cut before the next run. They are cut only once. */
  #pieces: Set<Instruction> | undefined = new Set();
  readonly #segments: Segment[] = [];
  readonly #subprograms = new Map<Analysis, Program>();

  constructor(analysis: Analysis, context: Context) {
    this.#analysis = analysis;
    this.#context = context;
    this.#steps = new Map(
      stepsOf(analysis).map((step) => [step, isControl(step) ? undefined : this.#compile(step)]),
    );
  }

  /** The inputs stay the caller's, and the outputs become the caller's. */
  async run(inputs: readonly Value[], outer?: Lookup): Promise<Value[]> {
    const { inputs: names, outputs } = this.#analysis;
    if (inputs.length !== names.length)
      throw damaged(`its graph has ${names.length} inputs, and is given ${inputs.length}`);
    if (this.#pieces?.size) this.#cut(this.#pieces);
    const values = new RunValues(this.#analysis, this.#context, inputs, outer);
    try {
      for (const [step, segment] of this.#steps) {
        for (const name of step.reads) if (values.isOnlyOnDevice(name)) await values.read(name);
        if (segment) {
          const results = replay(segment, step, values.lookup, this.#context);
          for (const [at, name] of step.outputs.entries()) values.set(name, results[at] as Value);
        } else await this.#control(step, values);
        values.free(step.frees);
      }
      return outputs.map((name) => values.take(name));
    } finally {
      values.free();
    }
  }

  dispose(): void {
    for (const segment of this.#segments) segment.dispose();
    for (const program of this.#subprograms.values()) program.dispose();
  }

  #compile(step: Step): Segment {
    let before: readonly string[] | undefined;
    const segment = compileSegment(step, this.#analysis, this.#context, (lookup) => {
      if (!this.#pieces) return;
      const now = signaturesOf(step, lookup, this.#analysis);
      for (const start of piecesOf(step, before ?? now, now, this.#analysis)) this.#pieces.add(start);
      before = now;
    });
    this.#segments.push(segment);
    return segment;
  }

  #cut(starts: ReadonlySet<Instruction>): void {
    this.#pieces = undefined;
    for (const segment of this.#segments) segment.dispose();
    const constants = lookupIn(new Map(), this.#analysis, this.#context);
    const [numbers, byKey] = [new Map<object, number>(), new Map<string, Segment>()];
    const identify = (object: object): number =>
      numbers.get(object) ?? numbers.set(object, numbers.size).size - 1;
    const segmentOf = (step: Step): Segment => {
      const key = keyOf(step, constants, identify);
      const segment = byKey.get(key) ?? this.#compile(step);
      byKey.set(key, segment);
      return segment;
    };
    this.#steps = new Map(
      stepsOf(this.#analysis, starts).map((step) => [step, isControl(step) ? undefined : segmentOf(step)]),
    );
  }

  async #control(step: Step, values: RunValues): Promise<void> {
    const [instruction, { lookup }] = [step.instructions[0] as Instruction, values];
    values.holdInputs();
    for (const name of step.inputs) values.uploadIfLarge(name);
    const subgraphs: Subgraphs = {
      trace() {
        throw new RangeError("A subgraph cannot be traced between schedules");
      },
      run: (attribute, inputs) => {
        const analysis = subgraphOf(instruction, attribute);
        const program = this.#subprograms.get(analysis) ?? new Program(analysis, this.#context);
        this.#subprograms.set(analysis, program);
        return program.run(inputs, lookup);
      },
    };
    const call = callOf(instruction, lookup, this.#context);
    try {
      const results = (await instruction.operator.control?.(call, subgraphs)) ?? [];
      for (const [at, value] of results.entries()) if (!call.wants(at)) disposeValue(value);
      storeResults(call, results, values);
    } catch (error) {
      throw atNode(instruction.node, error);
    }
  }
}
