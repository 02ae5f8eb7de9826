// Users keep digests, so this format never changes. docs/operations.md defines it.

import { elementBytes } from "@samebit/kernel/ir";
import { invalid } from "../errors.js";
import type { Tensor } from "../tensor/tensor.js";
import { NO_READING, refuseWhileTracing } from "../tensor/tracer.js";
import { checkValue } from "./parameters.js";

const VERSION = "sb1";
/** Web Crypto hashes one whole buffer, and Node's takes no more than this. */
const MAX_MESSAGE_BYTES = 2 ** 31 - 1;

/** Names the type, shape and values as they stand after every earlier call: `sb1:` and a SHA-256 in hex. */
export function digest(x: Tensor): Promise<string> {
  refuseWhileTracing("digest", NO_READING, digest);
  return digestOf(x);
}

async function digestOf(x: Tensor): Promise<string> {
  checkValue("digest", "x", "tensor", x, []);
  x.checkLive("digest");
  const header = new TextEncoder().encode(`${VERSION} ${x.dtype} [${x.shape.join(",")}]\n`);
  const sizeBytes = header.length + x.size * elementBytes[x.dtype];
  if (sizeBytes > MAX_MESSAGE_BYTES)
    throw invalid("digest", "the tensor must be under 2 GiB; digest it in slices");
  const values = await x.readBytes();
  const message = new Uint8Array(sizeBytes);
  message.set(header);
  message.set(values, header.length);
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", message));
  return `${VERSION}:${Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
