// Quantised values: integer codes, which stand for `(code − zero) · scale`.

import {
  add,
  bitwiseXor,
  cast,
  divide,
  multiply,
  reshape,
  round,
  subtract,
  type Tensor,
} from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount, type ElementType } from "../../values/value.js";
import type { Call } from "../call.js";
import type { Floats, Numbers } from "../types.js";

export type ByteType = "u8" | "i8";
export type Bytes = Tensor<ByteType>;

/** A scale or a zero point. It is a number where the host knows that all its elements are equal. */
export type Parameter = Numbers | number;

export const isByte = (type: string): type is ByteType => type === "u8" || type === "i8";

export function byteTypeAt(call: Call, at: number): ByteType {
  const type = call.type(at);
  if (!isByte(type)) throw invalidInput(`input ${at} must be u8 or i8, and is ${type}`);
  return type;
}

/** Gives a parameter of several elements a shape that broadcasts to its tensor's, or refuses it. */
export type Arrange = (shape: readonly number[], at: number) => readonly number[];

const perTensor: Arrange = (_, at) => {
  throw invalidInput(`input ${at} must have one element`);
};

function parameterAt(call: Call, at: number, arrange: Arrange): Parameter {
  const { shape, data } = call.value(at);
  const arranged = elementCount(shape) === 1 ? [] : arrange(shape, at);
  const first = data?.[0];
  if (typeof first === "number" && (data as Float64Array).every((value) => Object.is(value, first)))
    return first;
  return reshape(call.tensor(at) as Numbers, arranged);
}

/** `QuantizeLinear` of i32 may have a scale of that type. */
const SCALE_TYPES: readonly ElementType[] = ["f32", "f16", "bf16", "i32"];

/** In f32. */
export function scaleAt(call: Call, at: number, arrange = perTensor): Parameter {
  const type = call.type(at);
  if (!SCALE_TYPES.includes(type))
    throw invalidInput(`input ${at} must be a scale of f32, f16 or bf16, and is ${type}`);
  const scale = parameterAt(call, at, arrange);
  return typeof scale === "number" ? Math.fround(scale) : as(scale, "f32");
}

/** In the type of the codes. It is 0 when left out. */
export function zeroAt(call: Call, at: number, type: ElementType, arrange = perTensor): Parameter {
  if (!call.has(at)) return 0;
  if (call.type(at) !== type) throw invalidInput(`input ${at} must be ${type}, and is ${call.type(at)}`);
  return parameterAt(call, at, arrange);
}

export function as(x: Numbers, type: Numbers["dtype"]): Numbers;
export function as(x: Parameter, type: Numbers["dtype"]): Parameter;
export function as(x: Parameter, type: Numbers["dtype"]): Parameter {
  return typeof x === "number" || x.dtype === type ? x : cast(x, type);
}

/** Of f32 scales. A product of two f32 is exact in f64, and a quotient has digits enough, so the host rounds as a device does. */
export function times(a: Parameter, b: Parameter): Parameter {
  if (typeof a !== "number") return multiply(a, b);
  return typeof b === "number" ? Math.fround(a * b) : multiply(b, a);
}

export function over(a: Parameter, b: Parameter): Parameter {
  if (typeof a !== "number") return divide(a as Floats, b as Floats | number);
  return typeof b === "number" ? Math.fround(a / b) : divide(a, b as Floats);
}

export const plus = (x: Numbers, term: Parameter): Numbers => (term === 0 ? x : add(x, term));
export const minus = (x: Numbers, term: Parameter): Numbers => (term === 0 ? x : subtract(x, term));

/** Rounds to even, adds the zero point, and saturates. NaN gives 0. */
export function encode(scaled: Numbers, zero: Parameter, type: ByteType): Bytes {
  return cast(plus(as(round(scaled as Floats), "f32"), as(zero, "f32")), type);
}

/** In f32. The difference of two bytes is exact there. */
export function decode(codes: Numbers, scale: Parameter, zero: Parameter): Numbers {
  return multiply(minus(as(codes, "f32"), as(zero, "f32")), scale);
}

/** At load: whether these inputs are constant codes of at least that rank, with a constant zero point or none. */
export function areWeights(call: Call, codes: number, zero: number, rank: number): boolean {
  const hasZero = call.has(zero) || !call.node.inputs[zero];
  return call.has(codes) && hasZero && isByte(call.type(codes)) && call.shape(codes).length >= rank;
}

/** One operand of an integer product. */
export interface Operand {
  readonly codes: Bytes;
  readonly zero: Parameter;
  /** Set where they were computed at load. */
  readonly centredSums?: Numbers | undefined;
}

/** The same differences from the zero point, as the type of byte that `other` is not: dot products take one of each. */
export function opposing(operand: Operand, other: ByteType): Operand {
  const { codes, zero } = operand;
  if (codes.dtype !== other) return operand;
  const [type, shift] = other === "u8" ? (["i8", 128] as const) : (["u8", -128] as const);
  const flip = (bytes: Bytes): Bytes => cast(bitwiseXor(bytes, shift), type);
  return { codes: flip(codes), zero: typeof zero === "number" ? zero - shift : flip(zero as Bytes) };
}
