// Which scope the running code belongs to.
//
// In Node a scope follows promises, and nothing else. `AsyncLocalStorage` would also carry it into timers and
// other callbacks, where the work is often another request's. The hooks slow every promise in the process, so
// there is one set for all runtimes, and it stops as soon as no scope is open.

import { nodeProcess } from "../platform.js";

const hooks = nodeProcess?.getBuiltinModule("node:v8").promiseHooks;

export const followsPromises = hooks !== undefined;

export class ScopeContext<T> {
  current: T | undefined;
  #openCount = 0;
  #stopHooks: (() => void) | undefined;
  readonly #ofPromise = new WeakMap<Promise<unknown>, T>();

  /** Call it before the body of a scope runs, and `closed` once that scope has ended. */
  opened(): void {
    this.#openCount++;
    this.#stopHooks ??= hooks?.createHook({
      init: (promise) => {
        if (this.current) this.#ofPromise.set(promise, this.current);
      },
      before: (promise) => void (this.current = this.#ofPromise.get(promise)),
      after: () => {
        this.current = undefined;
        // Not in `closed`, which would start and stop them for each scope of a loop.
        if (this.#openCount > 0) return;
        this.#stopHooks?.();
        this.#stopHooks = undefined;
      },
    }) as (() => void) | undefined;
  }

  closed(): void {
    this.#openCount--;
  }
}
