// A text file as a stream of lines, so that its size is not bound by the longest string.

import { Refusal } from "../errors.js";
import type { Reading } from "../reading.js";

export const MAX_LINE_LENGTH = 2 ** 26;

/** The reading of a text file, as it is once inflated. */
export interface TextReading extends Reading {
  /** Its name, without `.gz`. */
  readonly file: string;
  /** It cannot be longer than this. */
  readonly maxTextBytes: number;
  readonly chunks: AsyncIterable<Uint8Array>;
}

async function* decodedChunks({ chunks, signal }: TextReading): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    decoder ??= new TextDecoder(chunk[0] === 0xff && chunk[1] === 0xfe ? "utf-16le" : "utf-8");
    yield decoder.decode(chunk, { stream: true });
  }
  if (!decoder) throw new Refusal("the file is empty");
  yield decoder.decode();
}

/** Calls `visit` with each line, without its ending (LF, CRLF or CR), and its number. */
export async function forEachLine(
  reading: TextReading,
  visit: (text: string, line: number) => void,
): Promise<void> {
  let line = 1;
  let partial = "";
  let afterReturn = false;
  for await (const chunk of decodedChunks(reading)) {
    if (chunk.includes("\0")) throw new Refusal("not UTF-8 text: the file holds NUL bytes");
    const pieces = (afterReturn && chunk.startsWith("\n") ? chunk.slice(1) : chunk).split(/\r\n?|\n/);
    afterReturn = chunk.endsWith("\r");
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        visit(partial, line++);
        partial = "";
      }
      partial += piece;
      if (partial.length > MAX_LINE_LENGTH) {
        throw new Refusal(`the line is longer than the limit of ${MAX_LINE_LENGTH} characters`, { line });
      }
    }
  }
  if (partial !== "") visit(partial, line);
}
