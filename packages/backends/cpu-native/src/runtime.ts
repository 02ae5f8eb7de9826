// The runtime's machine code, and the way back from its threads to the event loop. A JavaScript thread has one of each.

import type { Architecture, RuntimeEntries } from "./architecture.js";
import { CallList } from "./system/call-list.js";
import { addCleanupHook } from "./system/cleanup.js";
import { freeAddress, functionAt } from "./system/library.js";
import { createNotifier, notifyImport, type Notifier } from "./system/notifier.js";
import { mapCode, pages } from "./system/pages.js";
import { threadImports } from "./system/threads.js";

export class Runtime {
  readonly submit: (control: number, end: number) => void;
  readonly run: (control: number, start: number, end: number) => void;
  readonly stop: (control: number) => void;
  readonly runCalls: (list: number) => void;
  /** The memory that threads may be using. The notifier holds the runtime for as long as this JavaScript thread lives. */
  readonly rings = new Set<object>();
  readonly #address: number;
  readonly #entries: RuntimeEntries;
  readonly #notifier: Notifier;
  readonly #listeners = new Set<() => void>();

  constructor(architecture: Architecture) {
    const { code, entries } = architecture.runtimeCode({
      ...threadImports,
      notify: notifyImport,
      free: freeAddress,
    });
    this.#address = mapCode(code);
    this.#entries = entries;
    this.submit = functionAt(this.addressOf("submit"), 2);
    this.run = functionAt(this.addressOf("run"), 3);
    this.stop = functionAt(this.addressOf("stop"), 1);
    this.runCalls = functionAt(this.addressOf("runCalls"), 1);
    this.#notifier = createNotifier(() => {
      for (const listener of [...this.#listeners]) listener();
    });
    // Hooks run latest first, so each device's has ended its threads before these.
    const unmap = new CallList(pages.unmapCall(this.#address, code.length));
    addCleanupHook(this.addressOf("jumpToCall"), unmap.head.address);
    addCleanupHook(this.addressOf("runCalls"), new CallList(...this.#notifier.closeCalls).head.address);
  }

  get notifierHandle(): number {
    return this.#notifier.handle;
  }

  addressOf(entry: keyof RuntimeEntries): number {
    return this.#address + this.#entries[entry];
  }

  /** Calls the listener whenever a thread of any device notifies. The process lives while there is one. */
  listen(listener: () => void): void {
    if (this.#listeners.size === 0) this.#notifier.hold(true);
    this.#listeners.add(listener);
  }

  unlisten(listener: () => void): void {
    if (this.#listeners.delete(listener) && this.#listeners.size === 0) this.#notifier.hold(false);
  }
}

let runtime: Runtime | undefined;

export function loadRuntime(architecture: Architecture): Runtime {
  return (runtime ??= new Runtime(architecture));
}
