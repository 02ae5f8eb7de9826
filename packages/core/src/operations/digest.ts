// Users keep digests, so this format never changes. docs/operations.md defines it.

import { elementCount } from "@samebit/generators";
import { elementBytes } from "@samebit/kernel/ir";
import { invalid } from "../errors.js";
import { formatShape } from "../graph/layout.js";
import type { HostMatrix } from "../memory/encode.js";
import { canonicalise, STORED } from "../memory/host-data.js";
import { nodeProcess } from "../platform.js";
import { PIECE_BYTES, readPieces } from "../tensor/pieces.js";
import { isTensor, type Tensor, type TensorType } from "../tensor/tensor.js";
import { NO_READING, refuseWhileTracing } from "../tensor/tracer.js";
import { checkValue, isRecord } from "./parameters.js";

const VERSION = "sb1";
const MAX_WEB_CRYPTO_BYTES = 2 ** 31 - 1;

interface Hash {
  update(bytes: Uint8Array): unknown;
  digest(): Promise<Uint8Array> | Uint8Array;
}

/** Web Crypto cannot stream, so outside Node the whole message is gathered. */
function createHash(sizeBytes: number): Hash {
  if (nodeProcess?.getBuiltinModule) return nodeProcess.getBuiltinModule("node:crypto").createHash("sha256");
  if (sizeBytes > MAX_WEB_CRYPTO_BYTES)
    throw invalid("digest", "outside Node the tensor must be under 2 GiB; digest it in slices");
  const message = new Uint8Array(sizeBytes);
  let filledBytes = 0;
  return {
    update(bytes) {
      message.set(bytes, filledBytes);
      filledBytes += bytes.length;
    },
    digest: async () => new Uint8Array(await crypto.subtle.digest("SHA-256", message)),
  };
}

function startHash({ dtype, shape }: TensorType): Hash {
  const header = new TextEncoder().encode(`${VERSION} ${dtype} [${shape.join(",")}]\n`);
  const hash = createHash(header.length + elementCount(shape) * elementBytes[dtype]);
  hash.update(header);
  return hash;
}

async function hashTensor(x: Tensor): Promise<Hash> {
  checkValue("digest", "x", "tensor", x, []);
  x.checkLive("digest");
  const hash = startHash(x);
  await readPieces(x, (bytes) => hash.update(bytes));
  return hash;
}

/** No device holds them, so a tensor's limits on rank and size do not apply. */
function hashMatrix({ dtype, shape, data }: HostMatrix): Hash {
  checkValue("digest", "dtype", "dtype", dtype, []);
  checkValue("digest", "shape", "shape", shape, []);
  const [{ name }, count] = [STORED[dtype], elementCount(shape)];
  if (!ArrayBuffer.isView(data) || data[Symbol.toStringTag] !== name || data.length !== count)
    throw invalid(
      "digest",
      `the data of ${dtype} ${formatShape(shape)} must be a ${name} of ${count} elements`,
    );
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (dtype === "bool" && bytes.some((byte) => byte > 1)) throw invalid("digest", "a bool must be 0 or 1");
  const hash = startHash({ dtype, shape });
  const buffer = new Uint8Array(Math.min(bytes.length, PIECE_BYTES));
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const piece = buffer.subarray(0, bytes.length - start);
    piece.set(bytes.subarray(start, start + PIECE_BYTES));
    canonicalise(dtype, piece);
    hash.update(piece);
  }
  return hash;
}

async function digestOf(x: Tensor | HostMatrix): Promise<string> {
  const isOnHost = !isTensor(x) && isRecord(x) && "data" in x;
  const hash = isOnHost ? hashMatrix(x) : await hashTensor(x as Tensor);
  return `${VERSION}:${Array.from(await hash.digest(), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Names the type, shape and values as they stand after every earlier call: `sb1:` and a SHA-256 in hex. A matrix
 * on the host needs no device, and has the digest that its tensor would.
 */
export function digest(x: Tensor | HostMatrix): Promise<string> {
  refuseWhileTracing("digest", NO_READING, digest);
  return digestOf(x);
}
