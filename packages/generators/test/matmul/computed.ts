// Operands that a prologue computes, each beside the plain JavaScript that says what it would have stored.

import { argumentWords, castProgram, composePrograms, denseView, operatorProgram } from "../../src/index.js";
import { offsetsOf, TYPES } from "./oracle.js";
import { matrix } from "./rig.js";

/** Each member takes the one before it as its first input. */
function chain(...programs) {
  const inputs = programs.flatMap((program, at) => program.inputs.slice(at > 0 ? 1 : 0));
  let taken = 0;
  const members = programs.map((program, at) => ({
    program,
    sources: program.inputs.map((_, place) => (at > 0 && place === 0 ? inputs.length + at - 1 : taken++)),
  }));
  return composePrograms({ inputs, members, outputs: [inputs.length + programs.length - 1] });
}

const OPERATORS = {
  add: (a, b) => a.add(b),
  subtract: (a, b) => a.sub(b),
  multiply: (a, b) => a.mul(b),
  clamp: (x, least, most) => x.max(least).min(most),
  sqrt: (x) => x.sqrt(),
  erf: (x) => x.erf(),
};

export const programFor = (name, type, sources) =>
  operatorProgram({ name, emit: OPERATORS[name] }, type, sources);

const withNumber = (name, type) => programFor(name, type, ["input", "argument"]);
const withInput = (name, type) => programFor(name, type, ["input", "input"]);
const { fround } = Math;

/** `value` may leave the last rounding out. */
export const PROLOGUES = {
  widened: { program: castProgram("f16", "f32"), value: (x) => x },
  scaled: { program: withNumber("multiply", "f32"), numbers: [0.3], value: (x) => x * fround(0.3) },
  dequantised: {
    program: chain(castProgram("i8", "f32"), withInput("multiply", "f32")),
    value: (x, scale) => x * scale,
  },
  /** Zeros do not give zero, and the larger input may come second. */
  shifted: {
    program: chain(withInput("multiply", "f32"), withNumber("add", "f32")),
    numbers: [1e-40],
    value: (x, y) => fround(x * y) + fround(1e-40),
  },
  offset: { program: withNumber("add", "f32"), numbers: [0.7], value: (x) => x + fround(0.7) },
  toHalf: { program: castProgram("f32", "f16"), value: (x) => x },
  scaledHalf: { program: withNumber("multiply", "f16"), numbers: [0.375], value: (x) => x * 0.375 },
  toBrain: { program: castProgram("f32", "bf16"), value: (x) => x },
  wrapped: { program: withNumber("multiply", "i8"), numbers: [7], value: (x) => x * 7 },
  scaledDouble: {
    program: chain(castProgram("f16", "f64"), withNumber("multiply", "f64")),
    numbers: [0.3],
    value: (x) => x * 0.3,
  },
};

/** The bits of the nearest value of a 16-bit type, found by bisection. A tie goes to the even one. */
function nearest(type, exact) {
  const { value } = TYPES[type];
  const size = Math.abs(exact);
  let bits = 0;
  for (let bit = 0x4000; bit > 0; bit >>= 1) if (value(bits | bit) <= size) bits |= bit;
  const past = size - value(bits) - (value(bits + 1) - size);
  return (bits + Number(past > 0 || (past === 0 && bits % 2 === 1))) | (exact < 0 ? 0x8000 : 0);
}

/** Rounds numbers to a type, and gives them as it stores them. */
export function encode(type, values) {
  return TYPES[type].Stored.from(values, type.endsWith("16") ? (exact) => nearest(type, exact) : Number);
}

/** `layouts` has one for each input, and `change` may alter their elements. */
export function computed(name, shape, layouts = [], change = () => {}) {
  const { program, numbers = [], value } = PROLOGUES[name];
  const [type] = program.outputs;
  const inputs = program.inputs.map((own, at) => matrix(own, shape, { seed: 3 + at, ...layouts[at] }));
  inputs.forEach(change);
  const [first, second] = inputs.map(({ view, data }) =>
    offsetsOf(view).map((offset) => TYPES[view.type].value(data[offset])),
  );
  return {
    view: denseView(type, shape),
    data: encode(
      type,
      first.map((x, at) => value(x, second?.[at])),
    ),
    inputs: inputs.map(({ data }) => data),
    words: numbers.flatMap((number, at) => argumentWords(program.arguments[at], number)),
    prologue: { program, inputs: inputs.map(({ view }) => view) },
  };
}

/** Each operand is stored or computed. */
export function productOf(a, b) {
  return { a, b, request: { a: a.view, b: b.view, prologues: { a: a.prologue, b: b.prologue } } };
}
