import type { TensorShapeProto_Dimension, ValueInfoProto } from "onnx-buf";
import type { Dimension, ValueInfo } from "./graph.js";
import { typeName } from "./types.js";

/** Where a tensor's type would be, for the list of what is not supported. */
const OTHER_TYPES = {
  mapType: "map",
  sparseTensorType: "sparse tensor",
  sequenceType: "sequence of sequences",
  optionalType: "nested optional",
};

/** Some exporters write an open length as −1, or as an empty name. */
function dimensionOf({ value: { value } }: TensorShapeProto_Dimension): Dimension {
  if (typeof value === "bigint") return value < 0n ? undefined : Number(value);
  return value === "" ? undefined : value;
}

export function decodeInfo({ name, type }: ValueInfoProto): ValueInfo {
  let inner = type?.value;
  const isOptional = inner?.case === "optionalType";
  if (inner?.case === "optionalType") inner = inner.value.elemType?.value;
  const isSequence = inner?.case === "sequenceType";
  if (inner?.case === "sequenceType") inner = inner.value.elemType?.value;
  if (inner?.case !== "tensorType")
    return { name, type: inner?.case && OTHER_TYPES[inner.case], shape: undefined, isSequence, isOptional };
  const { elemType, shape } = inner.value;
  return {
    name,
    type: elemType ? typeName(elemType) : undefined,
    shape: shape?.dim.map(dimensionOf),
    isSequence,
    isOptional,
  };
}
