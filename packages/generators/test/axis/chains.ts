// Builds line chains, runs them, and holds their bits against those of their members run one by one.

import { elementBytes } from "@samebit/kernel/ir";
import { expect } from "vitest";
import {
  activations,
  arangeProgram,
  argumentWords,
  castProgram,
  denseView,
  elementCount,
} from "../../src/index.js";
import { operatorProgram, planElements, planLineChain, reductionType } from "../../src/index.js";
import { difference, seeded, TYPES } from "../matmul/oracle.js";
import { runPlan } from "../matmul/rig.js";

export const STORAGE = {
  ...TYPES,
  bool: { Stored: Uint8Array, value: (bit) => bit, draw: (random) => Number(random() < 0.5) },
};

const FLOATS = ["f32", "f64", "f16", "bf16"];

const OPERATORS = {
  identity: (x) => x,
  add: (a, b) => a.add(b),
  subtract: (a, b) => a.sub(b),
  multiply: (a, b) => a.mul(b),
  divide: (a, b) => a.div(b),
  maximum: (a, b) => a.max(b),
  less: (a, b) => a.lt(b),
  square: (x) => x.mul(x),
  abs: (x) => x.abs(),
  sqrt: (x) => x.sqrt(),
  exp: (x) => x.exp(),
  tanh: (x) => x.tanh(),
  gelu: activations.gelu,
};

/** The axes that an input steps through, fastest first. */
const LAYOUTS = { dense: [2, 1, 0], transposed: [1, 2, 0], weight: [1], line: [2, 0], shared: [2, 1] };

/** Its methods give values: `{ type, perLine }`. */
export class ChainBuilder {
  inputs = [];
  members = [];
  words = [];

  constructor(shape, seed = 1) {
    this.shape = shape;
    this.random = seeded(seed);
  }

  input(type = "f32", layout = "dense", { offset = 0, pad = 0 } = {}) {
    const strides = [0, 0, 0];
    let length = 1;
    for (const [at, axis] of LAYOUTS[layout].entries()) {
      strides[axis] = length;
      length = length * this.shape[axis] + (at === 1 ? pad : 0);
    }
    const { Stored, draw } = STORAGE[type];
    const data = new Stored(offset + length).map(() => draw(this.random));
    const value = {
      type,
      perLine: layout === "line",
      view: { type, shape: this.shape, strides, offset },
      data,
    };
    this.inputs.push(value);
    return value;
  }

  #add(member, type, perLine) {
    const result = { type, perLine };
    this.members.push({ ...member, result });
    return result;
  }

  #element(program, sources, numbers = []) {
    const perLine = sources.length > 0 && sources.every((source) => source.perLine);
    const words = program.arguments.flatMap((type, at) => argumentWords(type, numbers[at]));
    this.words.push(...words);
    return this.#add({ kind: "element", program, sources, perLine, words }, program.outputs[0], perLine);
  }

  /** An operand is a value or a number. */
  apply(name, ...operands) {
    const isNumber = (operand) => typeof operand === "number";
    const sources = operands.filter((operand) => !isNumber(operand));
    const operator = { name, emit: OPERATORS[name], result: name === "less" ? "bool" : undefined };
    const kinds = operands.map((operand) => (isNumber(operand) ? "argument" : "input"));
    return this.#element(
      operatorProgram(operator, sources.at(-1).type, kinds),
      sources,
      operands.filter(isNumber),
    );
  }

  cast(x, type) {
    return x.type === type ? x : this.#element(castProgram(x.type, type), [x]);
  }

  arange(type, start, step) {
    return this.#element(arangeProgram(type), [], [start, step]);
  }

  reduce(reduction, x) {
    return this.#add({ kind: "reduction", reduction, sources: [x] }, reductionType(reduction, x.type), true);
  }

  normalise(kind, x, weight, bias) {
    const form = kind.endsWith("Norm")
      ? { kind, epsilon: 1e-5, weighted: !!weight, biased: !!bias }
      : { kind, fastMath: false };
    return this.#add(
      { kind: "normalisation", form, sources: [x, weight, bias].filter(Boolean) },
      x.type,
      false,
    );
  }

  chain(outputs) {
    const values = [...this.inputs, ...this.members.map(({ result }) => result)];
    const numbers = (some) => some.map((value) => values.indexOf(value));
    return {
      shape: this.shape,
      inputs: this.inputs.map(({ view }) => view),
      members: this.members.map((member) => ({ ...member, sources: numbers(member.sources) })),
      outputs: numbers(outputs),
    };
  }

  shapeOf({ perLine }) {
    return perLine ? this.shape.with(1, 1) : this.shape;
  }

  storageFor(value) {
    return new STORAGE[value.type].Stored(elementCount(this.shapeOf(value)));
  }
}

export const EXAMPLES = {
  "sum of squares": (c) => [c.reduce("sum", c.apply("square", c.input()))],
  length: (c) => [c.apply("sqrt", c.reduce("sum", c.apply("square", c.input())))],
  "masked softmax": (c) => [
    c.normalise("softmax", c.apply("add", c.apply("multiply", c.input(), 0.125), c.input("f32", "shared"))),
  ],
  "gelu of a residual norm"(c) {
    const sum = c.apply("add", c.input(), c.input());
    return [
      c.apply("gelu", c.normalise("layerNorm", sum, c.input("f32", "weight"), c.input("f32", "weight"))),
    ];
  },
  "hand-written norm"(c) {
    const x = c.input();
    const centred = c.apply("subtract", x, c.reduce("mean", x));
    const variance = c.reduce("mean", c.apply("square", centred));
    const unit = c.apply("divide", centred, c.apply("sqrt", c.apply("add", variance, 1e-5)));
    return [c.apply("add", c.apply("multiply", unit, c.input("f32", "weight")), c.input("f32", "weight"))];
  },
  "norm of gelu": (c) => [c.normalise("layerNorm", c.apply("gelu", c.input()))],
};

export function example(name, shape) {
  const builder = new ChainBuilder(shape);
  return { builder, outputs: EXAMPLES[name](builder) };
}

export function randomChain(seed, shape, { types, mostMembers = 10, mostOperands = 6 }) {
  const c = new ChainBuilder(shape, seed);
  const { random } = c;
  const among = (choices) => choices[Math.floor(random() * choices.length)];
  const floats = types.filter((type) => FLOATS.includes(type));
  const results = () => c.members.map(({ result }) => result);
  const hasRoom = () => c.inputs.length < mostOperands - 2;
  const fresh = (type, layout = among(["dense", "dense", "dense", ...Object.keys(LAYOUTS)])) =>
    c.input(type, layout, { offset: among([0, 0, 3]), pad: among([0, 0, 1]) });
  const start = seed % 8 === 0 ? c.arange(among(floats), -2, 2 ** -10) : fresh(among(types));
  const latest = () => results().at(-1) ?? start;
  const any = () => (random() < 0.6 ? latest() : among([...c.inputs, ...results()]));
  const float = (x = any()) => (FLOATS.includes(x.type) ? x : c.cast(x, among(floats)));
  const partner = ({ type }) =>
    hasRoom() && random() < 0.4 ? fresh(type) : c.cast(among([...c.inputs, ...results()]), type);
  const binary = (x = float()) =>
    c.apply(among(["add", "subtract", "multiply", "maximum"]), x, random() < 0.25 ? 0.3 : partner(x));
  const parameter = ({ type }) => (hasRoom() && random() < 0.5 ? fresh(type, "weight") : undefined);
  const statistics = [
    () => c.reduce(among(["sum", "max", "min", "argmax", "argmin"]), any()),
    () => c.reduce("mean", float()),
    () => c.normalise(among(["softmax", "logSoftmax"]), float()),
    (x = float()) => c.normalise(among(["layerNorm", "rmsNorm"]), x, parameter(x), parameter(x)),
  ];
  const elements = [
    binary,
    binary,
    binary,
    () => c.apply(among(["tanh", "gelu", "abs"]), float()),
    () => c.cast(any(), among(types)),
    (x = float()) => c.apply("less", x, partner(x)),
    (x = float()) => c.apply("add", x, c.arange(x.type, 1, -(2 ** -12))),
  ];
  const count = 1 + Math.floor(random() * mostMembers);
  while (c.members.length < count) among(random() < 0.35 ? statistics : elements)();
  if (c.members.every(({ kind }) => kind === "element")) among(statistics)();
  const read = c.members.flatMap(({ sources }) => sources);
  const outputs = results().filter((value) => !read.includes(value) || random() < 0.15);
  return { builder: c, outputs: outputs.slice(c.inputs.length - mostOperands) };
}

/** Runs each member alone, and gives the contents of every value. */
export async function oneByOne(rig, builder) {
  const { shape } = builder;
  const stored = new Map(builder.inputs.map((input) => [input, input]));
  for (const member of builder.members) {
    const { result, program, words = [] } = member;
    const sources = member.sources.map((source) => stored.get(source));
    const own = builder.shapeOf(result);
    const view = denseView(result.type, own);
    const job = {
      program,
      shape: own,
      inputs: sources.map((source, slot) => ({ slot, view: { ...source.view, shape: own } })),
      outputs: [{ slot: sources.length, view }],
    };
    const alone = {
      shape,
      inputs: sources.map((source) => source.view),
      members: [{ ...member, sources: [...sources.keys()] }],
      outputs: [sources.length],
    };
    const plan = program
      ? {
          steps: planElements(job, rig.target.capabilities).map((step) => ({
            ...step,
            takesArguments: [...words.keys()],
          })),
        }
      : planLineChain(alone, rig.target);
    const [data] = await runPlan(
      rig,
      plan,
      sources.map((source) => source.data),
      [builder.storageFor(result)],
      words,
    );
    stored.set(result, {
      data,
      view: { ...view, shape, strides: result.perLine ? view.strides.with(1, 0) : view.strides },
    });
  }
  return (value) => stored.get(value).data;
}

export function numbersOf(type, data) {
  const isHalfNaN = (bits) => type === "f16" && (bits & 0x7fff) > 0x7c00;
  return Float64Array.from(data, (bits) => (isHalfNaN(bits) ? NaN : STORAGE[type].value(bits)));
}

export async function runChain(rig, { builder, outputs }, options = {}) {
  const plan = planLineChain({ ...builder.chain(outputs), ...options }, rig.target);
  // Scalars that spill take one more binding.
  for (const { buffers } of plan.steps)
    expect(buffers.length).toBeLessThan(rig.target.capabilities.limits.maxBindings);
  const inputs = builder.inputs.map(({ data }) => data);
  return runPlan(
    rig,
    plan,
    inputs,
    outputs.map((value) => builder.storageFor(value)),
    builder.words,
  );
}

export async function expectSameBits(rig, given, expected, label) {
  const results = await runChain(rig, given);
  for (const [at, value] of given.outputs.entries()) {
    const [got, wanted] = [results[at], expected(value)].map((data) => numbersOf(value.type, data));
    expect(difference(got, wanted), `${label} [${given.builder.shape}], output ${at}`).toBeUndefined();
  }
}

export function storesElements({ workspaces = [] }, { shape }) {
  return workspaces.some(({ sizeBytes }) => sizeBytes >= (elementCount(shape) * elementBytes.f32) / 2);
}
