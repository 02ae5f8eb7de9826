// Reads a tensor of any size through two small buffers. Every read is queued at the call, and each holds the queue
// until its buffer is free, so later writes cannot show and nothing is copied whole.

import { elementCount, sliceView, type View } from "@samebit/generators";
import { elementBytes } from "@samebit/kernel/ir";
import { isContiguous, sizeBytesOf } from "../graph/layout.js";
import { Tensor } from "./tensor.js";

export const PIECE_BYTES = 2 ** 23;

/** Views of at most `PIECE_BYTES`, in row-major order. */
function* piecesOf(view: View): Generator<View> {
  if (sizeBytesOf(view) <= PIECE_BYTES) {
    yield view;
    return;
  }
  const whole = isContiguous(view) ? { ...view, shape: [elementCount(view.shape)], strides: [1] } : view;
  const axis = whole.shape.findIndex((length) => length > 1);
  const length = whole.shape[axis] ?? 1;
  const rowBytes = elementCount(whole.shape.slice(axis + 1)) * elementBytes[view.type];
  const rows = Math.max(Math.floor(PIECE_BYTES / rowBytes), 1);
  for (let start = 0; start < length; start += rows)
    yield* piecesOf(sliceView(whole, axis, start, Math.min(start + rows, length)));
}

/** Gives `use` what `readBytes` would, in order. The bytes are overwritten once it returns. */
export async function readPieces(x: Tensor, use: (bytes: Uint8Array) => unknown): Promise<void> {
  if (sizeBytesOf(x.view) <= PIECE_BYTES) {
    use(await x.readBytes());
    return;
  }
  const buffers = [new ArrayBuffer(PIECE_BYTES), new ArrayBuffer(PIECE_BYTES)] as const;
  /** Of each piece: it and all before it have been used, or one has failed. */
  const used: Promise<unknown>[] = [];
  for (const view of piecesOf(x.view)) {
    const piece = new Tensor(x.runtime, x.memory.storage, view, []);
    const isFree = used.at(-2)?.catch(() => undefined);
    const reading = piece.readInto(buffers[used.length % 2 === 0 ? 0 : 1], isFree);
    piece.dispose();
    used.push(Promise.all([used.at(-1), reading]).then(([, bytes]) => use(bytes)));
  }
  await used.at(-1);
}
