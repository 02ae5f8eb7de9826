// NumPy's `.npy`: a magic string, a version, a Python dictionary that describes the array, then its elements.

import { endianness } from "node:os";
import { plural, quote, Refusal } from "../errors.js";
import type { DType, Matrix } from "../matrix.js";
import type { Reading } from "../reading.js";
import { elementChunks, type Layout, type PackedType, readElements } from "./elements.js";
import { type ByteSource, take, takeHeader, withFileSource } from "./source.js";

const MAGIC = Buffer.from("\x93NUMPY", "latin1");
const MAX_HEADER_BYTES = 2 ** 20;
const DATA_ALIGNMENT = 64;

const descriptors: Record<Exclude<DType, "bf16">, string> = {
  f64: "<f8",
  f32: "<f4",
  f16: "<f2",
  i32: "<i4",
  u32: "<u4",
  i8: "|i1",
  u8: "|u1",
  bool: "|b1",
};

const typesByCode = new Map<string, PackedType>([
  ...Object.entries(descriptors).map(([dtype, descriptor]) => [descriptor.slice(1), dtype as DType] as const),
  ["u1", "u8"],
  ["i2", "i16"],
  ["u2", "u16"],
  ["i8", "i64"],
  ["u8", "u64"],
]);

const unsupportedKinds: Record<string, string> = {
  c: "complex",
  f: "long double",
  M: "datetime",
  m: "timedelta",
  O: "object (pickled)",
  S: "byte string",
  U: "unicode string",
  V: "void (raw bytes)",
};

function parseDescriptor(descriptor: string): Pick<Layout, "type" | "byteOrder"> {
  const code = descriptor.replace(/^[<>|=]/, "");
  const type = typesByCode.get(code);
  if (type === undefined) {
    const kind = unsupportedKinds[code.charAt(0)] ?? "unknown";
    throw new Refusal(`${kind} data (dtype ${quote(descriptor)}) is not supported`);
  }
  if (descriptor.startsWith(">")) return { type, byteOrder: "BE" };
  return { type, byteOrder: descriptor.startsWith("<") ? "LE" : endianness() };
}

/** Picks the three fields out of the dictionary, which is never evaluated. */
function parseHeader(header: string): Layout {
  if (/["']descr["']\s*:\s*\[/.test(header)) throw new Refusal("structured (record) data is not supported");
  const field = (key: string, value: RegExp): string => {
    const text = new RegExp(`["']${key}["']\\s*:\\s*${value.source}`).exec(header)?.[1];
    if (text === undefined) throw new Refusal(`the header has no valid ${key}: ${quote(header.trim())}`);
    return text;
  };
  const lengths = field("shape", /\(([\d\s,L]*)\)/).split(",");
  if (lengths.at(-1)?.trim() === "") lengths.pop();
  return {
    ...parseDescriptor(field("descr", /["']([^"']*)["']/)),
    columnMajor: field("fortran_order", /(True|False)/) === "True",
    // Python 2 wrote an L after a long integer.
    shape: lengths.map((length) => Number(/^(\d+)L?$/.exec(length.trim())?.[1])),
  };
}

export async function readNpy(source: ByteSource, reading: Reading): Promise<Matrix> {
  const start = await take(source, MAGIC.length + 2, "the signature");
  if (!start.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new Refusal("not a .npy file: it does not start with NumPy's signature");
  }
  const version = start.subarray(MAGIC.length).join(".");
  if (!["1.0", "2.0", "3.0"].includes(version)) {
    throw new Refusal(`.npy version ${version} is not supported; versions 1.0 to 3.0 are`);
  }
  const length = await take(source, version === "1.0" ? 2 : 4, "the header's length");
  const header = await takeHeader(source, length.readUIntLE(0, length.length), MAX_HEADER_BYTES);
  const matrix = await readElements(source, parseHeader(header), reading);
  if (source.remainingBytes > 0) {
    reading.notify(`ignored ${plural(source.remainingBytes, "byte")} after the array`);
  }
  return matrix;
}

export function readNpyFile(reading: Reading): Promise<Matrix> {
  return withFileSource(reading.file, (source) => readNpy(source, reading));
}

/** Always version 1.0, whose header has room for the highest rank. */
export function* npyChunks(matrix: Matrix, notify: (notice: string) => void): Generator<string | Uint8Array> {
  const { dtype, shape } = matrix;
  const widen = dtype === "bf16";
  if (widen) notify("NumPy has no bf16, so the same values were written as f32");
  const tuple = `(${shape.join(", ")}${shape.length === 1 ? "," : ""})`;
  const dictionary = `{'descr': '${descriptors[widen ? "f32" : dtype]}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const start = Buffer.from([...MAGIC, 1, 0, 0, 0]);
  const dataOffset = Math.ceil((start.length + dictionary.length + 1) / DATA_ALIGNMENT) * DATA_ALIGNMENT;
  const headerBytes = dataOffset - start.length;
  start.writeUInt16LE(headerBytes, MAGIC.length + 2);
  yield start;
  yield `${dictionary.padEnd(headerBytes - 1)}\n`;
  yield* elementChunks(matrix, widen);
}
