// Threads, semaphores and the clock. They are libuv's, which has one interface to them on every system.

import { isWindows, node, system } from "./library.js";

/** Kernels use no stack. This is for signal handlers, and for the C library's thread-local data. */
const STACK_BYTES = 2 ** 20;
const HAS_STACK_SIZE = 1n;

const create = node.bind("uv_thread_create_ex", "int", "size_t", "void *", "size_t", "size_t");
const initialise = node.bind("uv_sem_init", "int", "size_t", "uint32_t");

/** The functions that generated code calls. */
export const threadImports = {
  waitSemaphore: node.addressOf("uv_sem_wait"),
  postSemaphore: node.addressOf("uv_sem_post"),
  destroySemaphore: node.addressOf("uv_sem_destroy"),
  joinThread: node.addressOf("uv_thread_join"),
  clock: node.addressOf("uv_hrtime"),
  yieldProcessor: system.addressOf(isWindows ? "SwitchToThread" : "sched_yield"),
};

/** A semaphore takes up to 32 bytes. Says whether the system gave one. */
export const createSemaphore = (address: number): boolean => initialise(address, 0) === 0;

/** Writes the thread's 8-byte handle, which is not zero. Says whether the system gave a thread. */
export function startThread(handleAddress: number, entry: number, argument: number): boolean {
  return create(handleAddress, BigUint64Array.of(HAS_STACK_SIZE, BigInt(STACK_BYTES)), entry, argument) === 0;
}
