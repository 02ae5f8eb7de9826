// One time step of each kind of recurrent node.

import { add, clamp, multiply, split, subtract } from "@samebit/core";
import type { Node } from "../../format/graph.js";
import type { Activation, Floats } from "./activations.js";
import { project, type Matrix } from "./matrices.js";

/** `[batch, hidden]` each: the hidden values, and for an LSTM the cell's. */
export type State = readonly [hidden: Floats, ...others: Floats[]];

/** Of one direction. The gates lie one after another. */
export interface Weights {
  readonly recurrence: Matrix;
  readonly bias: Floats | undefined;
  readonly peepholes: Floats | undefined;
}

/** `input` is the step's row of `X·Wᵀ + Wb`. */
export type Step = (input: Floats, state: State, weights: Weights) => State;

export interface Cell {
  readonly gateCount: number;
  readonly stateCount: number;
  /** The defaults, for one direction. */
  readonly activations: readonly string[];
  step(activations: readonly Activation[], node: Node): Step;
}

type Two<T> = [T, T];
type Three<T> = [T, T, T];
type Four<T> = [T, T, T, T];

const recur = (hidden: Floats, { recurrence, bias }: Omit<Weights, "peepholes">): Floats =>
  project(hidden, recurrence, bias);

function clipped(activations: readonly Activation[], { attributes }: Node): readonly Activation[] {
  if (!attributes.has("clip")) return activations;
  const bound = attributes.float("clip");
  return activations.map((activation) => (x) => activation(clamp(x, -bound, bound)));
}

export const rnn: Cell = {
  gateCount: 1,
  stateCount: 1,
  activations: ["Tanh"],
  step(activations, node) {
    const [f] = clipped(activations, node) as [Activation];
    return (input, [hidden], weights) => [f(add(recur(hidden, weights), input))];
  },
};

export const gru: Cell = {
  gateCount: 3,
  stateCount: 1,
  activations: ["Sigmoid", "Tanh"],
  step(activations, node) {
    const [f, g] = clipped(activations, node) as Two<Activation>;
    const isLinear = node.attributes.flag("linear_before_reset");
    return (input, [hidden], weights) => {
      const cut = (all: Floats, axis: number): Two<Floats> =>
        split(all, [2 * (hidden.shape[1] ?? 0)], { axis }) as Two<Floats>;
      const [recurrences, biases] = [
        cut(weights.recurrence as Floats, 0),
        weights.bias && cut(weights.bias, 0),
      ];
      const recurPart = (from: Floats, at: 0 | 1): Floats =>
        recur(from, { recurrence: recurrences[at], bias: biases?.[at] });

      const inputs = cut(input, 1);
      const [gates, linear] = isLinear ? cut(recur(hidden, weights), 1) : [recurPart(hidden, 0)];
      const [update, reset] = split(f(add(gates, inputs[0])), 2, { axis: 1 }) as Two<Floats>;
      const remembered = linear ? multiply(reset, linear) : recurPart(multiply(reset, hidden), 1);
      const candidate = g(add(remembered, inputs[1]));
      return [add(multiply(subtract(1, update), candidate), multiply(update, hidden))];
    };
  },
};

export const lstm: Cell = {
  gateCount: 4,
  stateCount: 2,
  activations: ["Sigmoid", "Tanh", "Tanh"],
  step(activations, node) {
    const [f, g] = clipped(activations, node) as Three<Activation>;
    const h = activations[2] as Activation;
    const isCoupled = node.attributes.flag("input_forget");
    return (input, state, weights) => {
      const [hidden, before] = state as Two<Floats>;
      const sums = split(add(recur(hidden, weights), input), 4, { axis: 1 }) as Four<Floats>;
      const peepholes = weights.peepholes && (split(weights.peepholes, 3) as Three<Floats>);
      const gate = (at: 0 | 1 | 2, seen: Floats): Floats =>
        f(peepholes ? add(sums[at], multiply(peepholes[at], seen)) : sums[at]);

      const admitted = gate(0, before);
      const kept = isCoupled ? subtract(1, admitted) : gate(2, before);
      const cell = add(multiply(kept, before), multiply(admitted, g(sums[3])));
      return [multiply(gate(1, cell), h(cell)), cell];
    };
  },
};
