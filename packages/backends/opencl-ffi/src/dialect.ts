// OpenCL C 1.2. A scalar bool is a `bool`; a vector of them is a mask of 32-bit lanes, all ones for true.

import { bitsOfF32, elementBytes, floatLiteral, isNarrow, sourceName, wordsOfF64 } from "@samebit/kernel/ir";
import type { AtomicOperation, Dialect, ElementType, Instruction, Kernel } from "@samebit/kernel/ir";
import { printBody, survey, type KernelArray, type Operands, type ValueType } from "@samebit/kernel/ir";

export const ENTRY_POINT = "samebit";

/** A bound range's offset reaches the kernel as a count of these, so that a word spans 64 GiB. */
export const BINDING_ALIGNMENT_BYTES = 16;

const SCALARS = { f64: "double", f32: "float", i32: "int", u32: "uint", bool: "int" } as const;
const ELEMENTS: Readonly<Record<ElementType, string>> = {
  ...SCALARS,
  f16: "ushort",
  bf16: "ushort",
  i8: "uchar",
  u8: "uchar",
  bool: "uchar",
};
const ATOMICS: Readonly<Record<AtomicOperation, string>> = {
  add: "atomic_add",
  min: "atomic_min",
  max: "atomic_max",
  and: "atomic_and",
  or: "atomic_or",
  xor: "atomic_xor",
  exchange: "atomic_xchg",
};

const wide = (name: string, lanes: number): string => (lanes === 1 ? name : `${name}${lanes}`);

function typeOf({ scalar, lanes }: ValueType): string {
  return scalar === "bool" && lanes === 1 ? "bool" : wide(SCALARS[scalar], lanes);
}

function literal(value: number, { scalar, lanes }: ValueType): string {
  const hex = (word: number): string => word.toString(16).padStart(8, "0");
  const isPlain = (leastNormal: number): boolean =>
    Object.is(value, 0) || (Number.isFinite(value) && Math.abs(value) >= leastNormal);
  switch (scalar) {
    case "f64": {
      const [low, high] = wordsOfF64(value);
      return isPlain(2 ** -1022) ? floatLiteral(value) : `as_double(0x${hex(high)}${hex(low)}ul)`;
    }
    case "f32":
      return isPlain(2 ** -126) ? `${floatLiteral(value)}f` : `as_float(0x${hex(bitsOfF32(value))}u)`;
    case "i32":
      return value === -(2 ** 31) ? "INT_MIN" : String(value);
    case "u32":
      return `${value}u`;
    case "bool":
      return lanes === 1 ? String(value === 1) : String(-value);
  }
}

/** Signed overflow is undefined in C, so i32 arithmetic is done on the same bits, unsigned. */
function wrapping(print: (a: string, b: string) => string): (operands: Operands) => string {
  return ({ a, b, result }) => {
    if (result.scalar !== "i32") return print(a, b);
    const unsigned = `as_${wide("uint", result.lanes)}`;
    return `as_${typeOf(result)}(${print(`${unsigned}(${a})`, `${unsigned}(${b})`)})`;
  };
}

/** Comparing vectors of doubles gives a mask of 64-bit lanes. */
function comparison(symbol: string): (operands: Operands) => string {
  return ({ a, b, operand: { scalar, lanes } }) =>
    scalar === "f64" && lanes > 1 ? `convert_int${lanes}(${a} ${symbol} ${b})` : `${a} ${symbol} ${b}`;
}

function call(name: string): (operands: Operands) => string {
  return ({ a, b, c }) => `${name}(${[a, b, c].filter(Boolean).join(", ")})`;
}

const longs = (value: string, { lanes }: ValueType): string => `convert_${wide("ulong", lanes)}(${value})`;
const bitsOf = (value: string, { lanes }: ValueType): string => `as_${wide("ulong", lanes)}(${value})`;

const operations: Dialect["operations"] = {
  add: wrapping((a, b) => `${a} + ${b}`),
  sub: wrapping((a, b) => `${a} - ${b}`),
  mul: wrapping((a, b) => `${a} * ${b}`),
  neg: wrapping((a) => `-${a}`),
  fma: call("fma"),
  floor: call("floor"),
  roundEven: call("rint"),
  quotient: ({ a, b }) => `${a} / ${b}`,
  remainder: ({ a, b }) => `${a} % ${b}`,
  min: call("min"),
  max: call("max"),
  mulHigh: call("mul_hi"),
  leadingZeros: call("clz"),
  and: ({ a, b }) => `${a} & ${b}`,
  or: ({ a, b }) => `${a} | ${b}`,
  xor: ({ a, b }) => `${a} ^ ${b}`,
  not: ({ a, result }) => (result.scalar === "bool" ? `!${a}` : `~${a}`),
  shl: wrapping((a, b) => `${a} << ${b}`),
  shr: ({ a, b }) => `${a} >> ${b}`,
  eq: comparison("=="),
  ne: comparison("!="),
  lt: comparison("<"),
  le: comparison("<="),
  select({ a, b, c, result: { scalar, lanes } }) {
    if (lanes === 1) return `${a} ? ${b} : ${c}`;
    return `select(${c}, ${b}, ${scalar === "f64" ? `convert_long${lanes}(${a})` : a})`;
  },
  convert: ({ a, result }) => `convert_${typeOf(result)}(${a})`,
  bitcast: ({ a, result }) => `as_${typeOf(result)}(${a})`,
  lowWord: ({ a, result }) => `convert_${typeOf(result)}(${bitsOf(a, result)})`,
  highWord: ({ a, result }) => `convert_${typeOf(result)}(${bitsOf(a, result)} >> 32)`,
  fromWords: ({ a, b, result }) => `as_${typeOf(result)}(${longs(a, result)} | ${longs(b, result)} << 32)`,

  div: ({ a, b }) => `${a} / ${b}`,
  sqrt: call("sqrt"),
  widenF16: ({ a, result }) => `${wide("widen_half", result.lanes)}(${a})`,
  narrowF16: ({ a, result }) => `${wide("narrow_half", result.lanes)}(${a})`,
  exp: call("exp"),
  log: call("log"),
  tanh: call("tanh"),
  sin: call("sin"),
  cos: call("cos"),
};

/** Without an extension, OpenCL converts halves only on their way to or from memory. */
function halfFunctions(body: string): string[] {
  return [1, 2, 4, 8, 16].flatMap((lanes) => {
    const n = (name: string): string => wide(name, lanes);
    const widen = [
      `${n("float")} ${n("widen_half")}(${n("uint")} bits) {`,
      `  const ${n("ushort")} stored = ${n("convert_ushort")}(bits);`,
      `  return ${n("vload_half")}(0, (const __private half *)&stored);`,
      "}",
    ];
    const narrow = [
      `${n("uint")} ${n("narrow_half")}(${n("float")} value) {`,
      `  ${n("ushort")} stored;`,
      `  ${n("vstore_half")}_rte(value, 0, (__private half *)&stored);`,
      `  return ${n("convert_uint")}(stored);`,
      "}",
    ];
    return [
      ...(body.includes(`${n("widen_half")}(`) ? widen : []),
      ...(body.includes(`${n("narrow_half")}(`) ? narrow : []),
    ];
  });
}

function pointerTo(array: KernelArray, type: string): string {
  if (array.space === "workgroup") return `__local ${type} *`;
  return `__global ${array.writable ? "" : "const "}${type} *`;
}

/**
 * The access as a place that can be read or assigned, where there is one. NVIDIA's compiler splits `vload4`
 * into four loads, so a vector whose alignment the binding guarantees goes through a pointer of its own type.
 */
function placeOf(access: Instruction<"load" | "store">, index: string, lanes: number): string | undefined {
  const { array, aligned } = access;
  if (lanes === 1) return `${sourceName(array)}[${index}]`;
  if (!aligned || lanes * elementBytes[array.element] > BINDING_ALIGNMENT_BYTES) return undefined;
  return `*(${pointerTo(array, wide(ELEMENTS[array.element], lanes))})(${sourceName(array)} + ${index})`;
}

const dialect: Dialect = {
  define: (name, type, expression) => `const ${typeOf(type)} ${name} = ${expression}`,
  declare: (name, type) => `${typeOf(type)} ${name}`,
  constant: (value, type) =>
    type.lanes === 1 ? literal(value, type) : `(${typeOf(type)})(${literal(value, type)})`,
  operations,
  builtin(builtin) {
    if (builtin === "subgroupId") throw new TypeError("The OpenCL backend has no subgroups");
    const axis = "xyz".indexOf(builtin.slice(-1));
    return `(uint)get_${builtin.startsWith("localId") ? "local" : "group"}_id(${axis})`;
  },
  scalar: (word) => `launch.scalar${word}`,
  lane: (vector, lane, { scalar }) => `${vector}.s${lane.toString(16)}${scalar === "bool" ? " != 0" : ""}`,
  vector(lanes, type) {
    const distinct = new Set(lanes).size === 1 ? lanes.slice(0, 1) : lanes;
    const parts = type.scalar === "bool" ? distinct.map((lane) => `${lane} ? -1 : 0`) : distinct;
    return `(${typeOf(type)})(${parts.join(", ")})`;
  },
  load(access, index) {
    const { array, result } = access;
    const { lanes } = result.type;
    const stored = placeOf(access, index, lanes) ?? `vload${lanes}(0, ${sourceName(array)} + ${index})`;
    return isNarrow(array.element) ? `convert_${typeOf(result.type)}(${stored})` : stored;
  },
  store(access, index, value) {
    const { array } = access;
    const { lanes } = access.value.type;
    const stored = isNarrow(array.element)
      ? `convert_${wide(ELEMENTS[array.element], lanes)}(${value})`
      : value;
    const place = placeOf(access, index, lanes);
    return [place ? `${place} = ${stored}` : `vstore${lanes}(${stored}, 0, ${sourceName(array)} + ${index})`];
  },
  atomic: ({ operation, array }, index, value) =>
    `${ATOMICS[operation]}(${sourceName(array)} + ${index}, ${value})`,
  barrier: (buffers) => [`barrier(CLK_LOCAL_MEM_FENCE${buffers ? " | CLK_GLOBAL_MEM_FENCE" : ""})`],
};

/** The size of the kernel's last argument, which holds its scalars and then each buffer's offset. */
export function launchWords({ scalars, buffers }: Kernel): number {
  return Math.max(1, scalars.length + buffers.length);
}

export function printOpencl(kernel: Kernel, preamble: string): string {
  const { buffers, workgroupArrays, scalars, workgroupSize } = kernel;
  const body = printBody(kernel, dialect);
  const fields = [
    ...scalars.map(({ type }, word) => `  ${SCALARS[type]} scalar${word};`),
    ...buffers.map((_, at) => `  uint offset${at};`),
  ];
  const pointer = (array: KernelArray): string => pointerTo(array, ELEMENTS[array.element]);
  // On a buffer that other invocations write, `restrict` would let a load move across a barrier.
  const parameters = buffers.map(
    (array, at) => `    ${pointer(array)}${array.writable ? "" : "restrict "}buffer${at},`,
  );
  const arrays = [
    ...workgroupArrays.map((array) => {
      const alignment = `__attribute__((aligned(${BINDING_ALIGNMENT_BYTES})))`;
      return `  __local ${ELEMENTS[array.element]} ${sourceName(array)}[${array.length}] ${alignment};`;
    }),
    ...buffers.map((array, at) => {
      const offset = `(size_t)launch.offset${at} * ${BINDING_ALIGNMENT_BYTES / elementBytes[array.element]}`;
      return `  ${pointer(array)}const ${sourceName(array)} = buffer${at} + ${offset};`;
    }),
  ];
  const lines = [
    // PoCL counts warnings on stderr, and has one for each call that takes a wide vector.
    "#ifdef __clang__",
    '#pragma clang diagnostic ignored "-Weverything"',
    "#endif",
    ...(survey(kernel).usesF64 ? ["#pragma OPENCL EXTENSION cl_khr_fp64 : enable"] : []),
    "typedef struct {",
    ...(fields.length > 0 ? fields : ["  uint unused;"]),
    "} Launch;",
    ...halfFunctions(body),
    `__kernel __attribute__((reqd_work_group_size(${workgroupSize.join(", ")})))`,
    `void ${ENTRY_POINT}(`,
    ...parameters,
    "    const Launch launch) {",
    ...arrays,
    body,
    "}",
  ];
  return `${preamble}${lines.join("\n")}\n`;
}
