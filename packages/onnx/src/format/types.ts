/** By `TensorProto.DataType`. */
const TYPE_NAMES = [
  ...[undefined, "f32", "u8", "i8", "u16", "i16", "i32", "i64", "string", "bool", "f16", "f64", "u32", "u64"],
  ...["complex64", "complex128", "bf16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz"],
  ...["u4", "i4", "float4e2m1", "float8e8m0", "u2", "i2"],
];

/** Of an element type's number, as a tensor or the `to` of a `Cast` holds it. */
export const typeName = (code: number): string => TYPE_NAMES[code] ?? `element type ${code}`;

const TYPES_BY_BITS = {
  2: ["u2", "i2"],
  4: ["u4", "i4", "float4e2m1"],
  8: ["u8", "i8", "bool", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "float8e8m0"],
  16: ["u16", "i16", "f16", "bf16"],
  32: ["f32", "i32", "u32"],
  64: ["f64", "i64", "u64", "complex64"],
  128: ["complex128"],
};

const BITS = new Map(
  Object.entries(TYPES_BY_BITS).flatMap(([bits, types]) =>
    types.map((type) => [type, Number(bits)] as const),
  ),
);

/** Of one element in `raw_data`. Strings and unknown types have none. */
export const bitsOf = (type: string): number | undefined => BITS.get(type);
