// Small models for tests.

import { create, toBinary } from "@bufbuild/protobuf";
import { AttributeProto_AttributeType as Kind, ModelProtoSchema } from "onnx-buf";

export const TYPE_CODES = {
  f32: 1,
  u8: 2,
  i8: 3,
  i32: 6,
  i64: 7,
  bool: 9,
  f16: 10,
  f64: 11,
  u32: 12,
  bf16: 16,
};

const ARRAYS = {
  ...{ f32: Float32Array, f64: Float64Array, f16: Uint16Array, bf16: Uint16Array, i64: BigInt64Array },
  ...{ i32: Int32Array, u32: Uint32Array, i8: Int8Array, u8: Uint8Array, bool: Uint8Array },
};

/** `{ type, shape, data }`, which serves as an input and as an initializer. f16 and bf16 are given as bits. */
export function host(type, shape, values) {
  return { type, shape, data: ARRAYS[type].from(values, type === "i64" ? BigInt : Number) };
}

const tensorProto = (name, { type, shape, data }) => ({
  name,
  dataType: TYPE_CODES[type] ?? type,
  dims: shape.map(BigInt),
  rawData: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
});

/** Marks a whole number, or a list of them, as a float attribute. */
export const float = (value) => ({ float: value });

const bytesOf = (text) => new TextEncoder().encode(text);

function attributeProto(name, given) {
  const value = given.float ?? given;
  if (value.node) return { name, type: Kind.GRAPH, g: value };
  if (value.data) return { name, type: Kind.TENSOR, t: tensorProto("", value) };
  if (typeof value === "string") return { name, type: Kind.STRING, s: bytesOf(value) };
  if (typeof value[0] === "string") return { name, type: Kind.STRINGS, strings: value.map(bytesOf) };
  const isFloat = given.float !== undefined || ![value].flat().every(Number.isInteger);
  if (!Array.isArray(value))
    return isFloat ? { name, type: Kind.FLOAT, f: value } : { name, type: Kind.INT, i: BigInt(value) };
  return isFloat
    ? { name, type: Kind.FLOATS, floats: value }
    : { name, type: Kind.INTS, ints: value.map(BigInt) };
}

/** `operator` is as in `Add` or `com.microsoft.Gelu`. Attributes that are `undefined` are left out. */
export function node(operator, input, output, attributes = {}) {
  const dot = operator.lastIndexOf(".");
  const attribute = Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined ? [] : attributeProto(name, value),
  );
  return {
    domain: operator.slice(0, Math.max(dot, 0)),
    opType: operator.slice(dot + 1),
    input,
    output: [output].flat(),
    attribute,
  };
}

function infoProto([name, { type, shape, isSequence }]) {
  if (!type) return { name };
  const dim = shape?.map((length) => ({
    value:
      typeof length === "string"
        ? { case: "dimParam", value: length }
        : { case: "dimValue", value: BigInt(length) },
  }));
  const tensor = {
    value: { case: "tensorType", value: { elemType: TYPE_CODES[type] ?? type, shape: dim && { dim } } },
  };
  return {
    name,
    type: isSequence ? { value: { case: "sequenceType", value: { elemType: tensor } } } : tensor,
  };
}

/** `inputs` and `outputs` hold `{ type, shape }` by name. `outputs` may be a list of names instead. */
export function graph({ nodes, inputs = {}, outputs, initializers = {} }) {
  return {
    name: "graph",
    node: nodes,
    input: Object.entries(inputs).map(infoProto),
    output: (Array.isArray(outputs) ? outputs.map((name) => [name, {}]) : Object.entries(outputs)).map(
      infoProto,
    ),
    initializer: Object.entries(initializers).map(([name, tensor]) => tensorProto(name, tensor)),
  };
}

/** The bytes of a file. It takes what `graph` does, with an `opset`, and any other fields of the model. */
export function model({ opset = 21, fields = {}, ...parts }) {
  const opsetImport = [
    { domain: "", version: BigInt(opset) },
    { domain: "com.microsoft", version: 1n },
  ];
  return toBinary(
    ModelProtoSchema,
    create(ModelProtoSchema, { irVersion: 10n, opsetImport, graph: graph(parts), ...fields }),
  );
}
