// A file that is already in memory. It has no extension, so its first bytes choose the format.

import type { Container } from "../container.js";
import { Refusal } from "../errors.js";
import { bytesOf } from "../matrix.js";
import { openNpy, startsAsNpy } from "./npy.js";
import { openSafetensors, startsAsSafetensors } from "./safetensors.js";
import type { StoredBytes } from "./source.js";

/** By its tag, since a buffer from another realm fails `instanceof`. */
const isBuffer = (value: unknown): value is ArrayBufferLike =>
  Object.prototype.toString.call(value).endsWith("ArrayBuffer]");

export async function openBytes(given: unknown): Promise<Container> {
  const bytes = ArrayBuffer.isView(given) ? bytesOf(given) : isBuffer(given) && new Uint8Array(given);
  if (!bytes) throw new Refusal("expected a path, or a file's bytes as a Uint8Array or an ArrayBuffer");
  const stored: StoredBytes = {
    sizeBytes: bytes.length,
    fillFrom: (position, target) => target.set(bytes.subarray(position, position + target.length)),
  };
  if (startsAsNpy(bytes)) return openNpy(stored);
  if (startsAsSafetensors(bytes)) return openSafetensors(stored);
  throw new Refusal("these are not the bytes of a .npy or safetensors file; other formats are read by path");
}
