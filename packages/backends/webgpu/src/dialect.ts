// WGSL. Every constant is named by `let`, which makes it a run-time value: WGSL folds constant expressions
// by rules of its own, and rejects a shader where one overflows, divides by zero or is out of range.

import { bitsOfF32, floatLiteral, printBody, sourceName, survey } from "@samebit/kernel/ir";
import type { Dialect, Fragment, FragmentDialect, Kernel, Operands, ValueType } from "@samebit/kernel/ir";
import { Arrays, LANE_NAMES, typeOf, vectorOf } from "./arrays.js";

function literal(value: number, { scalar }: ValueType): string {
  if (scalar === "bool") return String(value === 1);
  if (scalar === "u32") return `${value}u`;
  if (scalar === "i32") return `i32(${value})`;
  if (Number.isFinite(value) && Math.abs(value) >= 2 ** -126) return `${floatLiteral(value)}f`;
  // NaN and infinity have no literals. A compiler that sees a zero may drop its sign, or an addition of it,
  // and may flush a subnormal. So these are made from bits that it cannot know.
  return `bitcast<f32>(0x${bitsOfF32(value).toString(16)}u ^ launch.zero)`;
}

const splat = (value: string, type: ValueType): string =>
  type.lanes === 1 ? value : `${typeOf(type)}(${value})`;

const words = ({ lanes }: ValueType): ValueType => ({ scalar: "u32", lanes });

function infix(symbol: string): (operands: Operands) => string {
  return ({ a, b }) => `${a} ${symbol} ${b}`;
}

function builtinFunction(name: string): (operands: Operands) => string {
  return ({ a, b, c }) => `${name}(${[a, b, c].filter(Boolean).join(", ")})`;
}

function shift(symbol: string): (operands: Operands) => string {
  return ({ a, b, result }) =>
    `${a} ${symbol} ${result.scalar === "u32" ? b : `${typeOf(words(result))}(${b})`}`;
}

function withoutF64(): never {
  throw new TypeError("WGSL has no f64");
}

/** WGSL has no product of mixed signs, so 128 is taken from each unsigned byte, and its products are added back. */
function dotBytes({ a, b, c, result }: Operands): string {
  const lanes = result.lanes === 1 ? [""] : LANE_NAMES.slice(0, result.lanes).map((name) => `.${name}`);
  const dots = lanes.map((lane) => {
    const signed = `bitcast<u32>(${b}${lane})`;
    return `dot4I8Packed(bitcast<u32>(${a}${lane}) ^ 0x80808080u, ${signed}) - dot4I8Packed(0x80808080u, ${signed})`;
  });
  return `${c} + ${typeOf(result)}(${dots.join(", ")})`;
}

const operations: Dialect["operations"] = {
  add: infix("+"),
  sub: infix("-"),
  mul: infix("*"),
  neg({ a, result }) {
    if (result.scalar !== "f32") return `${typeOf(result)}() - ${a}`;
    // A float negation may become a subtraction from zero, which flushes and loses the sign of zero.
    const bits = `bitcast<${typeOf(words(result))}>(${a}) ^ ${splat("0x80000000u", words(result))}`;
    return `bitcast<${typeOf(result)}>(${bits})`;
  },
  fma: builtinFunction("fma"),
  floor: builtinFunction("floor"),
  roundEven: builtinFunction("round"),
  quotient: infix("/"),
  // Vulkan leaves its own remainder undefined for negative operands, and NVIDIA's is then wrong.
  remainder: ({ a, b, result }) => (result.scalar === "u32" ? `${a} % ${b}` : `${a} - ${a} / ${b} * ${b}`),
  min: builtinFunction("min"),
  max: builtinFunction("max"),
  mulHigh: ({ a, b, result }) => `mulHigh${result.lanes}(${a}, ${b})`,
  leadingZeros: builtinFunction("countLeadingZeros"),
  and: infix("&"),
  or: infix("|"),
  xor: ({ a, b, result }) => `${a} ${result.scalar === "bool" ? "!=" : "^"} ${b}`,
  not: ({ a, result }) => `${result.scalar === "bool" ? "!" : "~"}${a}`,
  shl: shift("<<"),
  shr: shift(">>"),
  eq: infix("=="),
  // Tint turns `!=` into an ordered comparison, which is false of a NaN.
  ne: ({ a, b }) => `!(${a} == ${b})`,
  lt: infix("<"),
  le: infix("<="),
  select: ({ a, b, c }) => `select(${c}, ${b}, ${a})`,
  convert: ({ a, result }) => `${typeOf(result)}(${a})`,
  bitcast: ({ a, result }) => `bitcast<${typeOf(result)}>(${a})`,
  lowWord: withoutF64,
  highWord: withoutF64,
  fromWords: withoutF64,

  dotBytes,
  div: infix("/"),
  sqrt: builtinFunction("sqrt"),
  exp: builtinFunction("exp"),
  log: builtinFunction("log"),
  // Metal's fast tanh overflows to NaN for large arguments. From 10 on, the result rounds to 1.
  tanh: ({ a, result }) => `tanh(clamp(${a}, ${splat("-10f", result)}, ${splat("10f", result)}))`,
  sin: builtinFunction("sin"),
  cos: builtinFunction("cos"),
};

/** Long multiplication in 16-bit digits, since WGSL has no wider integer. */
function mulHighFunction(lanes: number): string[] {
  const type = vectorOf("u32", lanes);
  return [
    `fn mulHigh${lanes}(a: ${type}, b: ${type}) -> ${type} {`,
    `  let shift = ${type}(16u);`,
    `  let mask = ${type}(0xffffu);`,
    "  let first = (a >> shift) * (b & mask) + (((a & mask) * (b & mask)) >> shift);",
    "  let second = (a & mask) * (b >> shift) + (first & mask);",
    "  return (a >> shift) * (b >> shift) + (first >> shift) + (second >> shift);",
    "}",
  ];
}

/** The functions that the body calls. */
function functionsFor(body: string): string[] {
  return [1, 2, 4].filter((lanes) => body.includes(`mulHigh${lanes}(`)).flatMap(mulHighFunction);
}

/** The type takes columns before rows. */
function fragmentType({ use, shape: { m, n, k, operand, accumulator } }: Fragment): string {
  if (use === "accumulator") return `subgroup_matrix_result<${accumulator}, ${n}, ${m}>`;
  return use === "a"
    ? `subgroup_matrix_left<${operand}, ${k}, ${m}>`
    : `subgroup_matrix_right<${operand}, ${n}, ${k}>`;
}

const order = (columnMajor: boolean): string => (columnMajor ? "col_major" : "row_major");

const fragments: FragmentDialect = {
  declare: (name, fragment) => `var ${name}: ${fragmentType(fragment)}`,
  zero: (fragment) => `${fragmentType(fragment)}()`,
  load: ({ array, fragment, columnMajor }, index, stride) =>
    `subgroupMatrixLoad<${fragmentType(fragment)}, ${order(columnMajor)}>` +
    `(&${sourceName(array)}, ${index}, ${stride})`,
  store: ({ array, fragment, columnMajor }, index, stride) =>
    `subgroupMatrixStore<${order(columnMajor)}>` +
    `(&${sourceName(array)}, ${index}, ${sourceName(fragment)}, ${stride})`,
  multiplyAdd: (a, b, accumulator) => `subgroupMatrixMultiplyAccumulate(${a}, ${b}, ${accumulator})`,
};

function dialectFor(arrays: Arrays): Dialect {
  return {
    define: (name, _, expression) => `let ${name} = ${expression}`,
    declare: (name, type) => `var ${name}: ${typeOf(type)}`,
    constant: (value, type) => splat(literal(value, type), type),
    operations,
    builtin: (builtin) => builtin,
    scalar: (word) => `launch.scalar${word}`,
    lane: (vector, lane) => `${vector}.${LANE_NAMES[lane] ?? ""}`,
    vector: (lanes, type) => `${typeOf(type)}(${lanes.join(", ")})`,
    load: (access, index) => arrays.load(access, index),
    store: (access, index, value) => arrays.store(access, index, value),
    atomic: ({ operation, array }, index, value) =>
      `atomic${operation.replace(/^./, (first) => first.toUpperCase())}(&${sourceName(array)}[${index}], ${value})`,
    barrier: (buffers) => (buffers ? ["storageBarrier()", "workgroupBarrier()"] : ["workgroupBarrier()"]),
    fragments,
  };
}

/**
 * Buffers take the first bindings of group 0. The next holds a word of zero, and then the scalars.
 * `choosesSubgroupSize` says that the device has several sizes, so the kernel must name its own.
 */
export function printWgsl(kernel: Kernel, choosesSubgroupSize: boolean): string {
  const { buffers, workgroupArrays, scalars, workgroupSize, subgroupSize } = kernel;
  const arrays = new Arrays(kernel);
  const body = printBody(kernel, dialectFor(arrays));
  const found = survey(kernel);
  const namesSize = subgroupSize !== undefined && choosesSubgroupSize;
  const when = (condition: boolean, ...lines: string[]): string[] => (condition ? lines : []);
  const lines = [
    ...when(subgroupSize !== undefined, "enable subgroups;"),
    ...when(namesSize, "enable subgroup_size_control;"),
    ...when(
      found.fragments.size > 0,
      "enable f16;",
      "enable chromium_experimental_subgroup_matrix;",
      // It would ask for addresses that are equal across the workgroup; the IR has them equal in a subgroup.
      "diagnostic(off, chromium.subgroup_matrix_uniformity);",
    ),
    "struct Launch {",
    "  zero: u32,",
    ...scalars.map(({ type }, word) => `  scalar${word}: ${type},`),
    "}",
    ...buffers.map((array, at) => {
      const space = `var<storage, ${array.writable ? "read_write" : "read"}>`;
      return `@group(0) @binding(${at}) ${space} ${sourceName(array)}: ${arrays.typeOf(array)};`;
    }),
    `@group(0) @binding(${buffers.length}) var<uniform> launch: Launch;`,
    ...workgroupArrays.map((array) => `var<workgroup> ${sourceName(array)}: ${arrays.typeOf(array)};`),
    ...functionsFor(body),
    `@compute @workgroup_size(${workgroupSize.join(", ")})`,
    ...when(namesSize, `@subgroup_size(${subgroupSize ?? 0})`),
    "fn main(",
    "    @builtin(local_invocation_id) localId: vec3<u32>,",
    ...when(found.builtins.has("subgroupId"), "    @builtin(subgroup_id) subgroupId: u32,"),
    "    @builtin(workgroup_id) workgroupId: vec3<u32>) {",
    body,
    "}",
  ];
  return `${lines.join("\n")}\n`;
}
