// Steps over a protobuf message's fields without reading their contents.

import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { damaged, type OnnxError } from "../errors.js";
import type { Bytes } from "./bytes.js";

const WINDOW_BYTES = 1 << 14;
/** A tag, and then a length or a number. */
const MAX_HEADER_BYTES = 15;
const IR_VERSION_TAG = 0x08;

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Its range is that of its value, after any length. */
export interface Field extends Range {
  readonly number: number;
  readonly wireType: WireType;
}

export const brokenAt = (position: number): OnnxError =>
  damaged(`the file is not a valid ONNX model: its encoding is broken at byte ${position}`);

/** The size of the value at the reader, which is left at its start. */
function valueSize(reader: BinaryReader, wireType: WireType): number {
  if (wireType === WireType.LengthDelimited) return reader.uint32();
  if (wireType === WireType.Bit32) return 4;
  if (wireType === WireType.Bit64) return 8;
  if (wireType !== WireType.Varint) throw new RangeError("ONNX has no groups");
  const start = reader.pos;
  reader.uint32();
  const size = reader.pos - start;
  reader.pos = start;
  return size;
}

/** Keeps one window of the file, so that neighbouring fields take one read. */
export class Wire {
  readonly file: Bytes;
  #window: Uint8Array = new Uint8Array();
  #reader = new BinaryReader(this.#window);
  #offset = 0;

  constructor(file: Bytes) {
    this.file = file;
  }

  *fields({ start, end }: Range): Generator<Field> {
    for (let position = start; position < end;) {
      const field = this.#fieldAt(position);
      if (field.end > end) throw start === 0 ? this.#cutShort(field, position) : brokenAt(position);
      yield field;
      position = field.end;
    }
  }

  bytes({ start, end }: Range): Uint8Array {
    this.#cover(start, end);
    return this.#window.subarray(start - this.#offset, end - this.#offset);
  }

  /** Writers begin a model with its IR version, so any other file that ends early is not a model at all. */
  #cutShort({ end }: Field, position: number): OnnxError {
    if (this.file.subarray(0, 1)[0] !== IR_VERSION_TAG) return brokenAt(position);
    const sizes = `it has ${this.file.length} bytes, and needs at least ${end}`;
    return damaged(`the file is cut short, as by a download that did not finish: ${sizes}`);
  }

  #cover(start: number, end: number): void {
    if (start >= this.#offset && end <= this.#offset + this.#window.length) return;
    this.#window = this.file.subarray(start, Math.max(end, start + WINDOW_BYTES));
    this.#reader = new BinaryReader(this.#window);
    this.#offset = start;
  }

  #fieldAt(position: number): Field {
    this.#cover(position, Math.min(position + MAX_HEADER_BYTES, this.file.length));
    const reader = this.#reader;
    reader.pos = position - this.#offset;
    try {
      const [number, wireType] = reader.tag();
      const size = valueSize(reader, wireType);
      const start = this.#offset + reader.pos;
      return { number, wireType, start, end: start + size };
    } catch {
      throw brokenAt(position);
    }
  }
}
