// The way from any thread to the event loop: a pipe, to which the thread writes a byte. Waiting on it takes no thread of
// libuv's pool.

import { Socket, type ConnectOpts, type SocketConstructorOpts } from "node:net";
import { getSystemErrorName } from "node:util";
import { freeAddress, isWindows, malloc, node, system, type NativeCall } from "./library.js";

const [UV_FS, UV_NONBLOCK_PIPE] = [6, 0x40];

const createPipe = node.bind("uv_pipe", "int", "void *", "int", "int");
const systemHandleOf = node.bind("uv_get_osfhandle", isWindows ? "intptr_t" : "int", "int");
const requestBytes = node.bind("uv_req_size", "size_t", "int");

/** It takes a notifier's handle, a byte's address, 1, the address of a word that it may change, and 0. */
export const notifyImport = system.addressOf(isWindows ? "WriteFile" : "write");

export interface Notifier {
  readonly handle: number;
  /** Whether it keeps the event loop alive. At first it does not. */
  hold(held: boolean): void;
  /** These close the end that is written. Node closes the other. */
  readonly closeCalls: readonly [NativeCall, NativeCall];
}

export function createNotifier(callback: () => void): Notifier {
  const ends = new Int32Array(2);
  const status = createPipe(ends, UV_NONBLOCK_PIPE, 0);
  if (status < 0) throw new Error(`uv_pipe failed with ${getSystemErrorName(status)}`);
  const [readEnd = 0, writeEnd = 0] = ends;
  const options: SocketConstructorOpts & ConnectOpts = {
    fd: readEnd,
    readable: true,
    writable: false,
    onread: { buffer: new Uint8Array(64), callback: () => (callback(), true) },
  };
  const socket = new Socket(options).unref();
  const request = malloc(requestBytes(UV_FS));
  return {
    handle: systemHandleOf(writeEnd),
    hold: (held) => (held ? socket.ref() : socket.unref()),
    closeCalls: [
      { address: node.addressOf("uv_fs_close"), arguments: [0, request, writeEnd, 0] },
      { address: freeAddress, arguments: [request] },
    ],
  };
}
