// Decodes a model without its weights, which stay in the file until they are needed.
//
// The protobuf library takes whole messages, trusts their wire types, and makes an object of every message, however
// many there are. So the file is first copied field by field, within limits, leaving out what running never reads.

import { fromBinary, ScalarType, type DescField, type DescMessage } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import * as onnx from "onnx-buf";
import { Budget, MAX_MESSAGE_DEPTH, MAX_NAME_BYTES, tooDeep, tooLarge } from "./limits.js";
import { brokenAt, type Field, type Range, type Wire } from "./wire.js";

const TENSOR = onnx.TensorProtoSchema.field;

const LEFT_OUT: ReadonlySet<DescField> = new Set([
  ...[TENSOR.rawData, TENSOR.floatData, TENSOR.doubleData, TENSOR.stringData],
  ...[TENSOR.int32Data, TENSOR.int64Data, TENSOR.uint64Data, TENSOR.metadataProps],
  ...[onnx.ModelProtoSchema.field.trainingInfo, onnx.ModelProtoSchema.field.configuration],
  ...[onnx.GraphProtoSchema.field.valueInfo, onnx.GraphProtoSchema.field.quantizationAnnotation],
  ...[onnx.NodeProtoSchema.field.metadataProps, onnx.NodeProtoSchema.field.deviceConfigurations],
  onnx.FunctionProtoSchema.field.valueInfo,
]);

const keptFields = new Map<DescMessage, ReadonlyMap<number, DescField>>();

function keptIn(message: DescMessage): ReadonlyMap<number, DescField> {
  let kept = keptFields.get(message);
  if (!kept) {
    const fields = message.fields.filter((field) => !LEFT_OUT.has(field) && field.name !== "doc_string");
    keptFields.set(message, (kept = new Map(fields.map((field) => [field.number, field]))));
  }
  return kept;
}

/** That of one value. ONNX uses no other fixed-width types. */
export function wireTypeOf({ message, scalar }: DescField): WireType {
  if (message ?? (scalar === ScalarType.STRING || scalar === ScalarType.BYTES))
    return WireType.LengthDelimited;
  if (scalar === ScalarType.FLOAT) return WireType.Bit32;
  return scalar === ScalarType.DOUBLE ? WireType.Bit64 : WireType.Varint;
}

/** Of a packed list. It is `undefined` if the last number is not whole. */
export function packedCount(bytes: Uint8Array, wireType: WireType): number | undefined {
  if (wireType === WireType.Bit32) return bytes.length % 4 === 0 ? bytes.length / 4 : undefined;
  let [count, run] = [0, 0];
  for (const byte of bytes) {
    if (byte < 0x80) [count, run] = [count + 1, 0];
    else if (++run === 10) return undefined;
  }
  return run === 0 ? count : undefined;
}

/** In an outline, a tensor's `rawData` holds where its message is in the file. */
export function rangeOf({ rawData }: onnx.TensorProto): Range {
  const [start = 0, end = 0] = new Uint32Array(rawData.slice().buffer);
  return { start, end };
}

export function decodeOutline(wire: Wire): onnx.ModelProto {
  const [writer, budget] = [new BinaryWriter(), new Budget()];

  function copyValue(schema: DescField, field: Field): void {
    const [sizeBytes, wireType] = [field.end - field.start, wireTypeOf(schema)];
    const isName =
      schema.scalar === ScalarType.STRING && schema !== onnx.StringStringEntryProtoSchema.field.value;
    if (isName && sizeBytes > MAX_NAME_BYTES)
      throw tooLarge(`the model has a name of ${sizeBytes} bytes, past the limit of ${MAX_NAME_BYTES}`);
    budget.spend("textBytes", sizeBytes);
    const bytes = wire.bytes(field);
    if (field.wireType !== wireType) {
      const count = packedCount(bytes, wireType);
      if (count === undefined) throw brokenAt(field.start);
      budget.spend("items", count);
    }
    if (field.wireType === WireType.LengthDelimited) writer.bytes(bytes);
    else writer.raw(bytes);
  }

  function copyMessage(message: DescMessage, range: Range, depth: number): void {
    if (depth > MAX_MESSAGE_DEPTH) throw tooDeep();
    if (message === onnx.NodeProtoSchema) budget.spend("nodes");
    budget.spend("messages");
    const kept = keptIn(message);
    for (const field of wire.fields(range)) {
      budget.spend("items");
      const schema = kept.get(field.number);
      if (!schema) continue;
      const mayBePacked = schema.fieldKind === "list" && field.wireType === WireType.LengthDelimited;
      if (field.wireType !== wireTypeOf(schema) && !mayBePacked) throw brokenAt(field.start);
      writer.tag(field.number, field.wireType);
      if (schema.message) {
        writer.fork();
        copyMessage(schema.message, field, depth + 1);
        writer.join();
      } else copyValue(schema, field);
    }
    if (message === onnx.TensorProtoSchema) {
      const place = new Uint8Array(Uint32Array.of(range.start, range.end).buffer);
      writer.tag(TENSOR.rawData.number, WireType.LengthDelimited).bytes(place);
    }
  }

  copyMessage(onnx.ModelProtoSchema, { start: 0, end: wire.file.length }, 1);
  const options = { readUnknownFields: false, recursionLimit: MAX_MESSAGE_DEPTH };
  return fromBinary(onnx.ModelProtoSchema, writer.finish(), options);
}
