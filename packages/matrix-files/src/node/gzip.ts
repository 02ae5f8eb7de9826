// Text is inflated and deflated as a stream, so none of it is held whole.

import { pipeline, Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { Refusal } from "../errors.js";
import type { Chunks } from "./atomic.js";

/** Deflate expands by less than this, which bounds what a compressed file can hold. */
export const MAX_INFLATION = 1032;

const CHUNK_BYTES = 2 ** 18;

/** A failure anywhere in a pipeline also fails whoever reads its end. */
const leaveToReader = (): void => undefined;

export async function* gunzip(stored: Readable): AsyncGenerator<Uint8Array> {
  try {
    yield* pipeline(stored, createGunzip({ chunkSize: CHUNK_BYTES }), leaveToReader);
  } catch (error) {
    if (!(error instanceof Error && "code" in error && String(error.code).startsWith("Z_"))) throw error;
    throw new Refusal(`the gzip data is damaged or truncated: ${error.message}`);
  }
}

export async function* gzip(chunks: Chunks): AsyncGenerator<Uint8Array> {
  yield* pipeline(Readable.from(chunks), createGzip({ chunkSize: CHUNK_BYTES }), leaveToReader);
}
