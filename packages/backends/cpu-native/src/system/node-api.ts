// What the backend needs of Node-API: to be woken from another thread, and to clean up when Node ends this
// JavaScript thread. A terminated worker runs no more JavaScript, so only a native hook can do that.

import { runInThisContext } from "node:vm";
import koffi from "koffi";
import { CallList, passResult } from "./call-list.js";
import { memcpy, node, viewOf, type NativeCall } from "./library.js";
import { PAGE_BYTES, pages } from "./pages.js";

const env = Number(koffi.address(koffi.node.env));

const addHook = node.bind("napi_add_env_cleanup_hook", "int", "size_t", "size_t", "size_t");
const removeHook = node.bind("napi_remove_env_cleanup_hook", "int", "size_t", "size_t", "size_t");
const adjustMemory = node.bind("napi_adjust_external_memory", "int", "size_t", "int64_t", "void *");
const ref = node.bind("napi_ref_threadsafe_function", "int", "size_t", "size_t");
const unref = node.bind("napi_unref_threadsafe_function", "int", "size_t", "size_t");

/** Has Node call a C function when this JavaScript thread ends, the latest hook first. Gives a function that cancels it. */
export function addCleanupHook(address: number, argument: number): () => void {
  addHook(env, address, argument);
  return () => void removeHook(env, address, argument);
}

const externalBytes = new BigInt64Array(1);

/** Tells the garbage collector of memory that collecting might free. */
export function adjustExternalMemory(changeBytes: number): void {
  adjustMemory(env, changeBytes, externalBytes);
}

/** Any thread may call it with a notifier's handle and two zeros. It does not block. */
export const notifyImport = node.addressOf("napi_call_threadsafe_function");

export interface Notifier {
  readonly handle: number;
  /** Whether it keeps the event loop alive. At first it does not. */
  hold(held: boolean): void;
}

const CALLBACK_NAME = "samebit native callback";

/**
 * Makes a thread-safe function of the callback. Node-API's handle to a value dies with the native call that made
 * it, and koffi passes none. So one native call runs a list, which fetches the callback from a passing global.
 */
export function createNotifier(callback: () => void, runCalls: (list: number) => void): Notifier {
  // A test runner may give modules another global object than the one that Node-API sees.
  const global = runInThisContext("globalThis") as object;
  const resultAddress = pages.map(PAGE_BYTES);
  const nameAddress = resultAddress + 8;
  memcpy(nameAddress, Buffer.from(CALLBACK_NAME), CALLBACK_NAME.length);

  const call = (name: string, ...rest: number[]): NativeCall => ({
    address: node.addressOf(name),
    arguments: [env, ...rest],
  });
  const list = new CallList(call("napi_get_global", 0));
  const getCallback = list.add(call("napi_get_named_property", 0, nameAddress, 0));
  const makeName = list.add(call("napi_create_string_utf8", nameAddress, CALLBACK_NAME.length, 0));
  const create = list.add(call("napi_create_threadsafe_function", 0, 0, 0, 0, 1, 0, 0, 0, 0, resultAddress));
  passResult(list.head, 1, getCallback, 1);
  passResult(getCallback, 3, create, 1);
  passResult(makeName, 3, create, 3);

  Reflect.set(global, CALLBACK_NAME, callback);
  runCalls(list.head.address);
  Reflect.deleteProperty(global, CALLBACK_NAME);
  const handle = Number(new BigUint64Array(viewOf(resultAddress, 8))[0]);
  pages.unmap(resultAddress, PAGE_BYTES);
  if (handle === 0) throw new Error("Node-API made no thread-safe function");
  unref(env, handle);
  return { handle, hold: (held) => void (held ? ref : unref)(env, handle) };
}
