// What `runtime.tensor` takes, as the bytes that a device stores.

import { narrowBf16, narrowF16, widenBf16, widenF16 } from "@samebit/kernel/ir";
import { elementCount } from "@samebit/generators";
import { invalid } from "../errors.js";
import { checkShape, formatShape, MAX_RANK } from "../graph/layout.js";
import { checkDType, fitNumber, STORED, type DType, type TypedData } from "./host-data.js";

/** A value, or arrays of them to any depth. */
export type Nested<V> = V | readonly Nested<V>[];

export type HostValues = Nested<number | bigint | boolean | TypedData>;

/** Flat, row-major values with their type and shape, as `@samebit/matrix-files` gives them. */
export interface HostMatrix<T extends DType = DType> {
  readonly dtype: T;
  readonly shape: readonly number[];
  readonly data: TypedData;
}

const NATURAL = {
  number: "f32",
  bigint: "i32",
  boolean: "bool",
  Float64Array: "f64",
  Float32Array: "f32",
  BigInt64Array: "i32",
  BigUint64Array: "u32",
  Int32Array: "i32",
  Uint32Array: "u32",
  Int8Array: "i8",
  Uint8Array: "u8",
  Uint8ClampedArray: "u8",
} as const;

/** The typed arrays that bring their own type. */
export type NaturalArray = Exclude<TypedData, Int16Array | Uint16Array>;

/** The type that such an array has when no `dtype` is given. */
export type DTypeOf<A extends NaturalArray> = (typeof NATURAL)[A[typeof Symbol.toStringTag]];

export interface Encoded {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

type Line = ArrayLike<unknown>;

const refuse = (problem: string): Error => invalid("tensor", problem);

/** An object's is its tag, since an array from another realm fails `instanceof`. */
const kindOf = (value: unknown): string =>
  typeof value === "object" ? Object.prototype.toString.call(value).slice(8, -1) : typeof value;

const isLine = (value: unknown): value is Line =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/** By the first array at each depth. */
function shapeOf(data: unknown): readonly number[] {
  const shape: number[] = [];
  for (let part = data; isLine(part); part = part[0]) {
    if (shape.push(part.length) > MAX_RANK) throw refuse(`the arrays nest more than ${MAX_RANK} deep`);
  }
  return checkShape("tensor", shape);
}

/** How a program would reach the item at a row-major position. */
function pathTo(position: number, shape: readonly number[]): string {
  const places = shape.map(
    (length, axis) => Math.floor(position / elementCount(shape.slice(axis + 1))) % length,
  );
  return `data${places.map((place) => `[${place}]`).join("")}`;
}

/** The innermost arrays, in order. */
function linesOf(data: unknown, shape: readonly number[]): Line[] {
  let lines: Line[] = [isLine(data) ? data : [data]];
  for (let axis = 1; axis < shape.length; axis++) {
    const parts = lines.flatMap((line) => Array.from(line));
    const odd = parts.findIndex((part) => !isLine(part) || part.length !== shape[axis]);
    if (odd >= 0) {
      const [path, first] = [odd, 0].map((position) => pathTo(position, shape.slice(0, axis)));
      throw refuse(`the data is ragged: ${path} is not an array of ${shape[axis]}, as ${first} is`);
    }
    lines = parts as Line[];
  }
  return lines;
}

function naturalType(lines: readonly Line[]): DType {
  const kindOfLine = (line: Line): string =>
    !Array.isArray(line)
      ? kindOf(line)
      : (["bigint", "boolean"].find((kind) => typeof line[0] === kind) ?? "number");
  const [kind = "number", ...others] = new Set(lines.map(kindOfLine));
  const natural = (NATURAL as Partial<Record<string, DType>>)[kind];
  if (natural && others.length === 0) return natural;
  throw refuse(`give a dtype for data that is ${[kind, ...others].join(" and ")}, such as { dtype: "f32" }`);
}

/** Nobody chose f32, so it must not merge identifiers or times, nor make a number infinite. */
function checkFitsF32(lines: readonly Line[]): void {
  let [allWhole, changed]: [boolean, number | undefined] = [true, undefined];
  for (const line of lines as (number | bigint)[][]) {
    for (const given of line) {
      const value = Number(given);
      const rounded = Math.fround(value);
      if (Number.isFinite(value) && !Number.isFinite(rounded))
        throw refuse(`${value} is past the range of f32, the default type; give { dtype: "f64" }`);
      allWhole &&= Number.isSafeInteger(value) || !Number.isFinite(value);
      if (Math.abs(rounded - value) > 0) changed ??= value;
    }
  }
  if (allWhole && changed !== undefined)
    throw refuse(`f32, the default type, would round the whole number ${changed}; give a dtype`);
}

function storeLines(lines: readonly Line[], shape: readonly number[], dtype: DType): TypedData {
  const isAsStored = (line: Line): line is TypedData & ArrayLike<number> =>
    kindOf(line) === STORED[dtype].name &&
    (dtype !== "bool" || (line as Uint8Array).every((value) => value < 2));
  const [only] = lines;
  if (lines.length === 1 && only && isAsStored(only)) return only;

  const stored = new STORED[dtype](elementCount(shape));
  const fit = (value: number): number => fitNumber("tensor", dtype, value);
  const store = dtype === "f16" ? narrowF16 : dtype === "bf16" ? narrowBf16 : fit;
  for (const [row, line] of lines.entries()) {
    const start = row * line.length;
    if (isAsStored(line)) stored.set(line, start);
    else {
      for (let at = 0; at < line.length; at++) {
        const value = line[at];
        // A larger bigint would be rounded twice.
        if (typeof value === "bigint" && !Number.isSafeInteger(Number(value)))
          throw refuse(`${value} is not a value of ${dtype}`);
        if (
          typeof value !== "number" &&
          typeof value !== "bigint" &&
          !(typeof value === "boolean" && dtype === "bool")
        )
          throw refuse(`${pathTo(start + at, shape)} is ${described(value)}, and ${dtype} needs a number`);
        stored[start + at] = store(Number(value));
      }
    }
  }
  return stored;
}

function described(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (typeof value === "object" && "read" in value) return "a tensor, which `stack` can join";
  return isLine(value) ? "an array" : typeof value === "object" ? "an object" : `a ${typeof value}`;
}

function encodeValues(data: unknown, given: DType | undefined): Encoded {
  const shape = shapeOf(data);
  const lines = linesOf(data, shape);
  const dtype = given ?? naturalType(lines);
  const { buffer, byteOffset, byteLength } = storeLines(lines, shape, dtype);
  if (!given && dtype === "f32" && Array.isArray(lines[0])) checkFitsF32(lines);
  return { dtype, shape, bytes: new Uint8Array(buffer, byteOffset, byteLength) };
}

function encodeMatrix(matrix: HostMatrix, given: DType | undefined): Encoded {
  const own = checkDType("tensor", matrix.dtype);
  const shape = checkShape("tensor", matrix.shape);
  const { data } = matrix;
  if (!isLine(data) || data.length !== elementCount(shape) || isLine(data[0]))
    throw refuse(
      `the \`data\` of a matrix of ${formatShape(shape)} must have ${elementCount(shape)} elements, in one flat array`,
    );
  const dtype = given ?? own;
  // Whether these are bits depends on the matrix's own type, not on the one that it is given.
  const widen = own === "f16" ? widenF16 : own === "bf16" ? widenBf16 : Number;
  const values =
    kindOf(data) === "Uint16Array" && dtype !== own ? Float32Array.from(data as Uint16Array, widen) : data;
  return { ...encodeValues(values, dtype), shape };
}

export function encode(data: unknown, dtype: DType | undefined): Encoded {
  if (typeof data !== "object" || data === null || isLine(data)) return encodeValues(data, dtype);
  if ("dtype" in data && "shape" in data && "data" in data) return encodeMatrix(data as HostMatrix, dtype);
  const advice =
    "then" in data
      ? "is a promise; await it"
      : "read" in data
        ? "is a tensor already; `cast` copies one"
        : undefined;
  throw refuse(`the data ${advice ?? "must be a number, an array, a typed array or { dtype, shape, data }"}`);
}
