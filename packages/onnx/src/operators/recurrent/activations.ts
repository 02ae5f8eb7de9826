// The functions that a recurrent node may name for its gates.

import { abs, add, clamp, divide, expm1, less, multiply, relu, sigmoid, softplus } from "@samebit/core";
import { tanh, where, type FloatDType, type Tensor } from "@samebit/core";
import type { Node } from "../../format/graph.js";

export type Floats = Tensor<FloatDType>;

export type Activation = (x: Floats) => Floats;

interface Definition {
  /** The defaults of the parameters that it takes. */
  readonly alpha?: number;
  readonly beta?: number;
  readonly apply: (x: Floats, alpha: number, beta: number) => Floats;
}

const affine: Definition["apply"] = (x, alpha, beta) => add(multiply(x, alpha), beta);

/** Exporters differ in their capitals. */
const DEFINITIONS = new Map<string, Definition>([
  ["relu", { apply: (x) => relu(x) }],
  ["tanh", { apply: (x) => tanh(x) }],
  ["sigmoid", { apply: (x) => sigmoid(x) }],
  ["affine", { alpha: 1, beta: 0, apply: affine }],
  ["leakyrelu", { alpha: 0.01, apply: (x, alpha) => where(less(x, 0), multiply(x, alpha), x) }],
  ["thresholdedrelu", { alpha: 1, apply: (x, alpha) => where(less(x, alpha), 0, x) }],
  ["scaledtanh", { alpha: 1, beta: 1, apply: (x, alpha, beta) => multiply(tanh(multiply(x, beta)), alpha) }],
  ["hardsigmoid", { alpha: 0.2, beta: 0.5, apply: (x, alpha, beta) => clamp(affine(x, alpha, beta), 0, 1) }],
  ["elu", { alpha: 1, apply: (x, alpha) => where(less(x, 0), multiply(expm1(x), alpha), x) }],
  ["softsign", { apply: (x) => divide(x, add(abs(x), 1)) }],
  ["softplus", { apply: (x) => softplus(x) }],
]);

export const isActivation = (name: string): boolean => DEFINITIONS.has(name.toLowerCase());

/** Only a function that has an alpha or a beta takes the next one from the node's lists. */
export function activationsOf(names: readonly string[], { attributes }: Node): Activation[] {
  const alphas = [...attributes.floats("activation_alpha", [])];
  const betas = [...attributes.floats("activation_beta", [])];
  const take = (given: number[], otherwise: number | undefined): number =>
    otherwise === undefined ? 0 : (given.shift() ?? Math.fround(otherwise));
  return names.map((name) => {
    const definition = DEFINITIONS.get(name.toLowerCase()) as Definition;
    const [alpha, beta] = [take(alphas, definition.alpha), take(betas, definition.beta)];
    return (x) => definition.apply(x, alpha, beta);
  });
}
