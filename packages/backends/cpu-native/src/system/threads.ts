// Threads, semaphores and the clock. They are libuv's, which has one interface to them on every system.

import { isWindows, node, system, type NativeCall } from "./library.js";

/** Kernels use no stack. This is for signal handlers, and for the C library's thread-local data. */
const STACK_BYTES = 2 ** 20;
const HAS_STACK_SIZE = 1n;

const create = node.bind("uv_thread_create_ex", "int", "size_t", "void *", "size_t", "size_t");
const initialise = node.bind("uv_sem_init", "int", "size_t", "uint32_t");
const destroy = node.bind("uv_sem_destroy", "void", "size_t");

/** The functions that generated code calls. */
export const threadImports = {
  waitSemaphore: node.addressOf("uv_sem_wait"),
  postSemaphore: node.addressOf("uv_sem_post"),
  clock: node.addressOf("uv_hrtime"),
  yieldProcessor: system.addressOf(isWindows ? "SwitchToThread" : "sched_yield"),
};

/** Addresses. The semaphore takes up to 32 bytes, and the handle 8. */
export interface ThreadSetup {
  readonly entry: number;
  readonly argument: number;
  readonly semaphore: number;
  readonly handle: number;
}

export interface Thread {
  readonly join: NativeCall;
  readonly freeSemaphore: NativeCall;
}

/** Starts a thread that has a semaphore to sleep on. Gives nothing where the system has no more threads. */
export function startThread({ entry, argument, semaphore, handle }: ThreadSetup): Thread | undefined {
  if (initialise(semaphore, 0) !== 0) return undefined;
  if (create(handle, BigUint64Array.of(HAS_STACK_SIZE, BigInt(STACK_BYTES)), entry, argument) !== 0) {
    destroy(semaphore);
    return undefined;
  }
  return {
    join: { address: node.addressOf("uv_thread_join"), arguments: [handle] },
    freeSemaphore: { address: node.addressOf("uv_sem_destroy"), arguments: [semaphore] },
  };
}
