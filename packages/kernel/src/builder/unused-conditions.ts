// JavaScript's `if`, `while`, `!`, `&&`, `||` and `?:` take any object as true, and tell it nothing. What they
// leave behind is a bool that the kernel never uses, so a user's kernel is refused for having one.
//
// It is each `Expr` that must be used, not its value in the IR. The emitter gives equal comparisons one value,
// and simplifies some uses away.

import { KernelError } from "../ir/kernel-error.js";
import { callerSite } from "./caller-site.js";

/** A `while` on a kernel value never ends, so it is stopped here. No kernel that compiles holds so many. */
const MAX_UNUSED = 2 ** 15;

export class UnusedConditions {
  readonly #kernelName: string;
  /** Where each one was made, oldest first. A stack is costly only once it is read. */
  readonly #traces = new Map<object, Error>();

  constructor(kernelName: string) {
    this.#kernelName = kernelName;
  }

  add(condition: object): void {
    this.#traces.set(condition, new Error());
    if (this.#traces.size <= MAX_UNUSED) return;
    const problem =
      `over ${MAX_UNUSED} comparisons are waiting to be used. JavaScript's while and for take every ` +
      "kernel value as true, and never end; use k.for, with k.if and k.break";
    throw new KernelError(this.#kernelName, problem, this.#commonestSite());
  }

  markUsed(condition: object): void {
    this.#traces.delete(condition);
  }

  /** Throws for the first one that is left. */
  check(): void {
    const [trace] = this.#traces.values();
    if (!trace) return;
    const problem =
      "a comparison or other bool is never used. JavaScript's if, while, !, &&, || and ?: take every " +
      "kernel value as true; use k.if, select, and, or and not, or remove it";
    throw new KernelError(this.#kernelName, problem, callerSite(trace));
  }

  /** The loop's condition is made on every turn, so it is the commonest of the latest. */
  #commonestSite(): string | undefined {
    const sites = [...this.#traces.values()].slice(-100).map((trace) => callerSite(trace));
    const counts = new Map<string | undefined, number>();
    for (const site of sites) counts.set(site, (counts.get(site) ?? 0) + 1);
    return [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most))[0];
  }
}
