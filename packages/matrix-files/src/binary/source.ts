// Bytes read in order, from a file, memory or an archive entry whose length is known before any is read.

import { Refusal } from "../errors.js";

export interface ByteSource {
  remainingBytes: number;
  /** Fills all of `target` with the next bytes. */
  fill(target: Uint8Array): Promise<void>;
}

/** Bytes that can be read at any position. */
export interface StoredBytes {
  readonly sizeBytes: number;
  fillFrom(position: number, target: Uint8Array): Promise<void> | void;
}

export function sourceAt(stored: StoredBytes, position: number): ByteSource {
  return {
    remainingBytes: stored.sizeBytes - position,
    async fill(target) {
      await stored.fillFrom(stored.sizeBytes - this.remainingBytes, target);
      this.remainingBytes -= target.length;
    },
  };
}

export function requireBytes(source: ByteSource, sizeBytes: number, what: string): void {
  if (sizeBytes > source.remainingBytes) {
    throw new Refusal(
      `the file is truncated: ${what} needs ${sizeBytes} bytes, but only ${source.remainingBytes} remain`,
    );
  }
}

export async function take(source: ByteSource, sizeBytes: number, what: string): Promise<Uint8Array> {
  requireBytes(source, sizeBytes, what);
  const bytes = new Uint8Array(sizeBytes);
  await source.fill(bytes);
  return bytes;
}

/** A header's length, stored little-endian in `widthBytes`. */
export async function takeLength(source: ByteSource, widthBytes: number): Promise<number> {
  const bytes = await take(source, widthBytes, "the header's length");
  return bytes.reduceRight((length, byte) => length * 256 + byte, 0);
}

export async function takeHeader(source: ByteSource, sizeBytes: number, limitBytes: number): Promise<string> {
  if (sizeBytes > limitBytes) {
    throw new Refusal(`the header claims ${sizeBytes} bytes; the limit is ${limitBytes}`);
  }
  return new TextDecoder().decode(await take(source, sizeBytes, "the header"));
}
