export type ByteOrder = "LE" | "BE";

export const HOST_ORDER: ByteOrder = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? "LE" : "BE";

/** Converts elements of `widthBytes` between the machine's byte order and `byteOrder`, in place. */
export function reorder(bytes: Uint8Array, widthBytes: number, byteOrder: ByteOrder): Uint8Array {
  if (byteOrder === HOST_ORDER || widthBytes === 1) return bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += widthBytes) {
    if (widthBytes === 2) view.setUint16(at, view.getUint16(at), true);
    else if (widthBytes === 4) view.setInt32(at, view.getInt32(at), true);
    else {
      const first = view.getInt32(at);
      view.setInt32(at, view.getInt32(at + 4), true);
      view.setInt32(at + 4, first, true);
    }
  }
  return bytes;
}
