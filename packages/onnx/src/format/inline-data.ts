// The values that a tensor holds in the model's own file, in whichever field, as the bytes of `raw_data`.

import type { DescField } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { TensorProtoSchema, type TensorProto } from "onnx-buf";
import { partOf, type Bytes } from "./bytes.js";
import { packedCount, rangeOf, wireTypeOf } from "./outline.js";
import { brokenAt, type Field, type Wire } from "./wire.js";

const FIELD = TensorProtoSchema.field;

/** Every other type is in `int32_data`, with those of under 8 bits already packed into bytes. */
const TYPED_FIELDS = new Map([
  ["f32", FIELD.floatData],
  ["complex64", FIELD.floatData],
  ["f64", FIELD.doubleData],
  ["complex128", FIELD.doubleData],
  ["i64", FIELD.int64Data],
  ["u32", FIELD.uint64Data],
  ["u64", FIELD.uint64Data],
]);

/** Keeps the low bits of each, which serves signed and unsigned types alike. */
function fromVarints(bytes: Uint8Array, count: number, bits: number): Uint8Array {
  const reader = new BinaryReader(bytes);
  if (bits === 64) {
    const values = new BigInt64Array(count);
    for (let at = 0; at < count; at++) values[at] = reader.int64() as bigint;
    return new Uint8Array(values.buffer);
  }
  const values = new (bits === 32 ? Uint32Array : bits === 16 ? Uint16Array : Uint8Array)(count);
  for (let at = 0; at < count; at++) values[at] = reader.uint32();
  return new Uint8Array(values.buffer);
}

function* valuesOf(wire: Wire, proto: TensorProto, schema: DescField): Generator<Field> {
  for (const field of wire.fields(rangeOf(proto))) {
    if (field.number !== schema.number) continue;
    if (field.wireType !== WireType.LengthDelimited && field.wireType !== wireTypeOf(schema))
      throw brokenAt(field.start);
    yield field;
  }
}

/** A list's values lie side by side in the same way whether it is packed, split up, or has a field for each. */
function contentOf(wire: Wire, proto: TensorProto, schema: DescField): Bytes {
  let [last, totalBytes] = [{ start: 0, end: 0 }, 0];
  for (last of valuesOf(wire, proto, schema)) totalBytes += last.end - last.start;
  const lastBytes = last.end - last.start;
  if (schema.fieldKind !== "list" || lastBytes === totalBytes)
    return partOf(wire.file, last.start, lastBytes);
  const whole = new Uint8Array(totalBytes);
  let offset = 0;
  for (const field of valuesOf(wire, proto, schema)) {
    whole.set(wire.bytes(field), offset);
    offset += field.end - field.start;
  }
  return whole;
}

/** `check` is given the size before whole numbers are decoded. Raw data and packed floats stay in the file. */
export function inlineData(
  wire: Wire,
  proto: TensorProto,
  { type, bits }: { type: string; bits: number },
  check: (sizeBytes: number) => void,
): Bytes {
  const raw = contentOf(wire, proto, FIELD.rawData);
  const schema = raw.length > 0 ? FIELD.rawData : (TYPED_FIELDS.get(type) ?? FIELD.int32Data);
  const data = raw.length > 0 ? raw : contentOf(wire, proto, schema);
  if (wireTypeOf(schema) !== WireType.Varint) {
    check(data.length);
    return data;
  }
  const varints = data.subarray();
  const count = packedCount(varints, WireType.Varint);
  if (count === undefined) throw brokenAt(rangeOf(proto).start);
  check(count * Math.ceil(bits / 8));
  return fromVarints(varints, count, bits);
}
