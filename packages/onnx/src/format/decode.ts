import { fromBinary } from "@bufbuild/protobuf";
import { AttributeProto_AttributeType as Kind, ModelProtoSchema } from "onnx-buf";
import type { AttributeProto, GraphProto, TensorProto, ValueInfoProto } from "onnx-buf";
import { damaged } from "../errors.js";
import { isElementType } from "../values/value.js";
import { Attributes, type Attribute } from "./attributes.js";
import type { Graph, Model, Node, StoredTensor, ValueInfo } from "./graph.js";
import { storedKnown } from "./stored.js";
import { typeName } from "./types.js";

type Opsets = ReadonlyMap<string, number>;

const text = new TextDecoder();

export function decodeTensor(proto: TensorProto): StoredTensor {
  const type = typeName(proto.dataType);
  const fields: Record<string, (() => ArrayBufferView) | undefined> = {
    f32: () => Float32Array.from(proto.floatData),
    f64: () => Float64Array.from(proto.doubleData),
    i64: () => BigInt64Array.from(proto.int64Data),
    u32: () => Uint32Array.from(proto.uint64Data, Number),
    i32: () => Int32Array.from(proto.int32Data),
    f16: () => Uint16Array.from(proto.int32Data),
    bf16: () => Uint16Array.from(proto.int32Data),
  };
  const typed = (): ArrayBufferView => fields[type]?.() ?? Uint8Array.from(proto.int32Data);
  const bytes = proto.rawData.length > 0 ? proto.rawData : new Uint8Array(typed().buffer);
  return { type, shape: proto.dims.map(Number), bytes };
}

function decodeInfo({ name, type }: ValueInfoProto): ValueInfo {
  let inner = type?.value;
  const isOptional = inner?.case === "optionalType";
  if (inner?.case === "optionalType") inner = inner.value.elemType?.value;
  const isSequence = inner?.case === "sequenceType";
  if (inner?.case === "sequenceType") inner = inner.value.elemType?.value;
  if (inner?.case !== "tensorType")
    return { name, type: inner?.case, shape: undefined, isSequence, isOptional };
  const shape = inner.value.shape?.dim.map(({ value: { value } }) =>
    typeof value === "bigint" ? Number(value) : value,
  );
  return {
    name,
    type: inner.value.elemType ? typeName(inner.value.elemType) : undefined,
    shape,
    isSequence,
    isOptional,
  };
}

function decodeAttribute(proto: AttributeProto, opsets: Opsets): Attribute<Graph> {
  if (proto.type === Kind.INT) return { kind: "int", value: Number(proto.i) };
  if (proto.type === Kind.FLOAT) return { kind: "float", value: proto.f };
  if (proto.type === Kind.STRING) return { kind: "text", value: text.decode(proto.s) };
  if (proto.type === Kind.INTS) return { kind: "ints", value: proto.ints.map(Number) };
  if (proto.type === Kind.FLOATS) return { kind: "floats", value: proto.floats };
  if (proto.type === Kind.STRINGS)
    return { kind: "texts", value: proto.strings.map((item) => text.decode(item)) };
  if (proto.g) return { kind: "graph", value: decodeGraph(proto.g, opsets) };
  const stored = proto.t && decodeTensor(proto.t);
  return stored && isElementType(stored.type)
    ? { kind: "tensor", value: storedKnown(stored) }
    : { kind: "other", value: undefined };
}

function decodeConstant(proto: AttributeProto): StoredTensor {
  if (proto.t) return decodeTensor(proto.t);
  const [type, shape, { buffer }] =
    proto.type === Kind.INT
      ? ["i64", [], BigInt64Array.of(proto.i)]
      : proto.type === Kind.INTS
        ? ["i64", [proto.ints.length], BigInt64Array.from(proto.ints)]
        : proto.type === Kind.FLOAT
          ? ["f32", [], Float32Array.of(proto.f)]
          : ["f32", [proto.floats.length], Float32Array.from(proto.floats)];
  return { type, shape, bytes: new Uint8Array(buffer) };
}

function decodeGraph(proto: GraphProto, opsets: Opsets): Graph {
  const initializers = new Map(proto.initializer.map((tensor) => [tensor.name, decodeTensor(tensor)]));
  const nodes: Node[] = [];
  for (const { name, domain, opType, input, output, attribute } of proto.node) {
    if (opType === "Constant" && attribute[0])
      initializers.set(output[0] ?? "", decodeConstant(attribute[0]));
    else {
      const attributes = new Attributes(attribute.map((item) => [item.name, decodeAttribute(item, opsets)]));
      nodes.push({
        name,
        domain,
        opType,
        opset: opsets.get(domain) ?? 0,
        inputs: input,
        outputs: output,
        attributes,
      });
    }
  }
  const inputs = proto.input.filter(({ name }) => !initializers.has(name)).map(decodeInfo);
  return { inputs, outputs: proto.output.map(decodeInfo), initializers, nodes };
}

export function decodeModel(bytes: Uint8Array): Model {
  const { graph, opsetImport, metadataProps } = fromBinary(ModelProtoSchema, bytes);
  if (!graph) throw damaged("the model has no graph");
  const opsets = new Map(opsetImport.map(({ domain, version }) => [domain, Number(version)]));
  const metadata = new Map(metadataProps.map(({ key, value }) => [key, value]));
  return { graph: decodeGraph(graph, opsets), metadata, unsupported: [] };
}
