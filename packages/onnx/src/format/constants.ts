// The values of attributes, apart from graphs.

import { AttributeProto_AttributeType as Kind, type AttributeProto } from "onnx-buf";
import { damaged, quoted } from "../errors.js";
import { elementCount, HOST_ARRAYS, isElementType, known } from "../values/value.js";
import type { Attribute } from "./attributes.js";
import { NO_BYTES } from "./bytes.js";
import type { StoredTensor } from "./graph.js";
import { storedKnown } from "./stored.js";
import { decodeSparse, decodeTensor, type Reading } from "./tensors.js";

const OTHER = { kind: "other", value: undefined } as const;

const text = new TextDecoder();

function tensorAttribute(stored: StoredTensor, reading: Reading): Attribute<never> {
  const { type, shape } = stored;
  if (!isElementType(type)) {
    reading.unsupported.add(`the type ${type}`);
    return OTHER;
  }
  reading.budget.spend("expandedBytes", elementCount(shape) * HOST_ARRAYS[type].BYTES_PER_ELEMENT);
  const value = known(type, shape, []);
  reading.external.whenReady([stored], () => Object.assign(value, storedKnown(stored)));
  return { kind: "tensor", value };
}

/** An integer past 2⁵³ is rounded, which still leaves it past every axis. */
export function decodeAttribute(proto: AttributeProto, reading: Reading): Attribute<never> {
  switch (proto.type) {
    case Kind.INT:
      return { kind: "int", value: Number(proto.i) };
    case Kind.FLOAT:
      return { kind: "float", value: proto.f };
    case Kind.STRING:
      return { kind: "text", value: text.decode(proto.s) };
    case Kind.INTS:
      return { kind: "ints", value: proto.ints.map(Number) };
    case Kind.FLOATS:
      return { kind: "floats", value: proto.floats };
    case Kind.STRINGS:
      return { kind: "texts", value: proto.strings.map((item) => text.decode(item)) };
    case Kind.TENSOR:
      return proto.t ? tensorAttribute(decodeTensor(proto.t, reading), reading) : OTHER;
    default:
      return OTHER;
  }
}

const inMemory = (type: string, shape: number[], { buffer }: ArrayBufferView): StoredTensor => ({
  type,
  shape,
  bytes: new Uint8Array(buffer),
});

/** The value of a `Constant` node, from its one attribute. */
export function decodeConstant(proto: AttributeProto, reading: Reading): StoredTensor {
  const { type, t, sparseTensor, ints, floats } = proto;
  if (type === Kind.TENSOR && t) return decodeTensor(t, reading);
  if (type === Kind.SPARSE_TENSOR && sparseTensor) return decodeSparse(sparseTensor, reading);
  if (type === Kind.INT) return inMemory("i64", [], BigInt64Array.of(proto.i));
  if (type === Kind.INTS) return inMemory("i64", [ints.length], BigInt64Array.from(ints));
  if (type === Kind.FLOAT) return inMemory("f32", [], Float32Array.of(proto.f));
  if (type === Kind.FLOATS) return inMemory("f32", [floats.length], Float32Array.from(floats));
  if (type === Kind.STRING || type === Kind.STRINGS) return { type: "string", shape: [0], bytes: NO_BYTES };
  throw damaged(`the attribute ${quoted(proto.name)} of a Constant holds no value`);
}
