// Each operation of the IR as SPIR-V instructions.

import type { SpirvOptions } from "@samebit/compiler-options";
import { isFloat, type Lanes, type OperationTable, type Signature } from "@samebit/kernel/ir";
import { Decoration, PackedVectorFormat, type Glsl, type Opcode } from "./grammar.js";
import type { Id, Module } from "./module.js";

export interface Site extends Signature {
  readonly module: Module;
  readonly options: SpirvOptions;
  readonly lanes: Lanes;
  /** Of the result. */
  readonly type: Id;
}

type Emit = (site: Site, ...operands: Id[]) => Id;

const op =
  (opcode: Opcode): Emit =>
  ({ module, type }, ...operands) =>
    module.compute(opcode, type, ...operands);

const glsl =
  (name: keyof typeof Glsl): Emit =>
  ({ module, type }, ...operands) =>
    module.glsl(name, type, ...operands);

/** Forbids the driver to fuse or reassociate the result. */
const pinned =
  (emit: Emit): Emit =>
  (site, ...operands) => {
    const result = emit(site, ...operands);
    for (const decoration of site.options.decorations) site.module.decorate(result, Decoration[decoration]);
    return result;
  };

const either =
  (test: (site: Site) => boolean, ifTrue: Emit, ifFalse: Emit): Emit =>
  (site, ...operands) =>
    (test(site) ? ifTrue : ifFalse)(site, ...operands);

const byFloat = (float: Emit, integer: Emit): Emit =>
  either(({ operand }) => isFloat(operand), float, integer);
const bySign = (signed: Emit, unsigned: Emit): Emit =>
  either(({ operand }) => operand === "i32", signed, unsigned);
const arithmetic = (float: Opcode, integer: Opcode): Emit => byFloat(pinned(op(float)), op(integer));
const logic = (bool: Opcode, bits: Opcode): Emit =>
  either(({ operand }) => operand === "bool", op(bool), op(bits));

const fma: Emit = (site, ...operands) => {
  if (!site.options.fmaKhrWidths.includes(site.result === "f64" ? 64 : 32))
    return glsl("Fma")(site, ...operands);
  site.module.require("FMAKHR", "SPV_KHR_fma");
  return op("FmaKHR")(site, ...operands);
};

/** Vulkan leaves `OpSRem` undefined for a negative operand. */
const signedRemainder: Emit = (site, a, b) =>
  op("ISub")(site, a, op("IMul")(site, op("SDiv")(site, a, b), b));

const mulHigh: Emit = ({ module, type }, a, b) => {
  const halves = module.compute("UMulExtended", module.declare("TypeStruct", undefined, type, type), a, b);
  return module.compute("CompositeExtract", type, halves, 1);
};

/** The highest bit of zero is −1, which gives 32. */
const leadingZeros: Emit = (site, a) =>
  op("ISub")(site, site.module.constant(31, "u32", site.lanes), glsl("FindUMsb")(site, a));

const convert: Emit = (site, a) => {
  if (!isFloat(site.operand)) return op(site.operand === "i32" ? "ConvertSToF" : "ConvertUToF")(site, a);
  if (isFloat(site.result)) return pinned(op("FConvert"))(site, a);
  return op(site.result === "i32" ? "ConvertFToS" : "ConvertFToU")(site, a);
};

const word =
  (index: 0 | 1): Emit =>
  ({ module, lanes }, a) => {
    const pairs = module
      .split(a, "f64", lanes)
      .map((lane) => module.compute("Bitcast", module.type("u32", 2), lane));
    const words = pairs.map((pair) => module.compute("CompositeExtract", module.type("u32"), pair, index));
    return module.join(words, "u32", lanes);
  };

const fromWords: Emit = ({ module, lanes }, low, high) => {
  const words = [low, high].map((value) => module.split(value, "u32", lanes));
  const floats = Array.from({ length: lanes }, (_, lane) => {
    const pair = words.flatMap((half) => half[lane] ?? []);
    return module.compute("Bitcast", module.type("f64"), module.join(pair, "u32", 2));
  });
  return module.join(floats, "f64", lanes);
};

const widenF16: Emit = (site, a) => {
  const { module, lanes } = site;
  const bits = module.compute("UConvert", module.type("u16", lanes), a);
  return pinned(op("FConvert"))(site, module.compute("Bitcast", module.type("f16", lanes), bits));
};

/** The instruction takes scalars, and its signed operand first. The form that accumulates saturates. */
const dotBytes: Emit = (site, a, b, c) => {
  const { module, lanes } = site;
  module.require("DotProduct", "SPV_KHR_integer_dot_product");
  module.require("DotProductInput4x8BitPacked");
  const unsigned = module.split(a, "i32", lanes);
  const dots = module
    .split(b, "i32", lanes)
    .map((signed, lane) =>
      module.compute(
        "SUDot",
        module.type("i32"),
        signed,
        ...unsigned.slice(lane, lane + 1),
        PackedVectorFormat.PackedVectorFormat4x8Bit,
      ),
    );
  return op("IAdd")(site, module.join(dots, "i32", lanes), c);
};

/** Vulkan allows sinh / cosh, which overflows to NaN. In f32, tanh is ±1 from ±10 on. */
const tanh: Emit = (site, a) => {
  const { module, lanes, type } = site;
  const [low, high] = [module.constant(-10, "f32", lanes), module.constant(10, "f32", lanes)];
  const below = (x: Id, y: Id): Id => module.compute("FOrdLessThan", module.type("bool", lanes), x, y);
  const raised = module.compute("Select", type, below(a, low), low, a);
  return glsl("Tanh")(site, module.compute("Select", type, below(high, a), high, raised));
};

export const operationTable: OperationTable<Emit> = {
  add: arithmetic("FAdd", "IAdd"),
  sub: arithmetic("FSub", "ISub"),
  mul: arithmetic("FMul", "IMul"),
  neg: arithmetic("FNegate", "SNegate"),
  fma: pinned(fma),
  floor: pinned(glsl("Floor")),
  roundEven: pinned(glsl("RoundEven")),

  quotient: bySign(op("SDiv"), op("UDiv")),
  remainder: bySign(signedRemainder, op("UMod")),
  min: bySign(glsl("SMin"), glsl("UMin")),
  max: bySign(glsl("SMax"), glsl("UMax")),
  mulHigh,
  leadingZeros,
  and: logic("LogicalAnd", "BitwiseAnd"),
  or: logic("LogicalOr", "BitwiseOr"),
  xor: logic("LogicalNotEqual", "BitwiseXor"),
  not: logic("LogicalNot", "Not"),
  shl: op("ShiftLeftLogical"),
  shr: bySign(op("ShiftRightArithmetic"), op("ShiftRightLogical")),

  eq: byFloat(op("FOrdEqual"), op("IEqual")),
  ne: byFloat(op("FUnordNotEqual"), op("INotEqual")),
  lt: byFloat(op("FOrdLessThan"), bySign(op("SLessThan"), op("ULessThan"))),
  le: byFloat(op("FOrdLessThanEqual"), bySign(op("SLessThanEqual"), op("ULessThanEqual"))),
  select: op("Select"),

  convert,
  bitcast: op("Bitcast"),
  lowWord: word(0),
  highWord: word(1),
  fromWords,

  widenF16,
  dotBytes,
  div: pinned(op("FDiv")),
  sqrt: glsl("Sqrt"),
  exp: glsl("Exp"),
  log: glsl("Log"),
  sin: glsl("Sin"),
  cos: glsl("Cos"),
  tanh,
};
