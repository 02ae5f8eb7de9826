// Scopes dispose the tensors made inside them, except those that they return.
//
// Browsers cannot follow an `await`, so there a tensor made after one joins the scope of the tensors that it was
// computed from.

import { isContainer, reachable } from "../reachable.js";
import { followsPromises, ScopeContext } from "./scope-context.js";

export interface Scoped {
  readonly scope: Scope | undefined;
  moveTo(scope: Scope | undefined): void;
  release(): void;
}

/** The member that a value in a scope's result stands for, if it is a tensor. */
export type MemberOf = (value: object) => Scoped | undefined;

export class Scope {
  readonly members = new Set<Scoped>();
  readonly owner: Scopes;
  /** The scope that it began in, which may be another runtime's. */
  readonly parent: Scope | undefined;
  isOpen = true;

  constructor(owner: Scopes, parent: Scope | undefined) {
    this.owner = owner;
    this.parent = parent;
  }
}

const context = new ScopeContext<Scope>();

function nearestOpen(from: Scope | undefined, owner?: Scopes): Scope | undefined {
  let scope = from;
  while (scope && !(scope.isOpen && (!owner || scope.owner === owner))) scope = scope.parent;
  return scope;
}

function encloses(outer: Scope, inner: Scope | undefined): boolean {
  return inner !== undefined && (inner === outer || encloses(outer, inner.parent));
}

/** A promise from another realm or a library fails `instanceof`. */
export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";

/** The scopes of one runtime. */
export class Scopes {
  readonly #open = new Set<Scope>();

  /** The scope of a new tensor. */
  current(sources: readonly { readonly claim: Scoped }[]): Scope | undefined {
    if (followsPromises || context.current) return nearestOpen(context.current, this);
    const scopes = sources.flatMap(({ claim }) => claim.scope ?? []);
    // What mixes two requests' tensors belongs to neither.
    return scopes.find((outer) => scopes.every((inner) => encloses(outer, inner)));
  }

  run<T>(body: () => T, memberOf: MemberOf): T {
    const outer = context.current;
    const scope = new Scope(this, nearestOpen(outer));
    let result: T | undefined;
    this.#open.add(scope);
    context.opened();
    context.current = scope;
    try {
      result = body();
      // Inside the scope, since a thenable may do its work only now.
      if (isThenable(result)) result = Promise.resolve(result) as T;
    } finally {
      context.current = outer;
      if (!isThenable(result)) this.#close(scope, result, memberOf);
    }
    if (!isThenable(result)) return result;
    let returned: unknown;
    return Promise.resolve<unknown>(result)
      .then((value) => (returned = value))
      .finally(() => this.#close(scope, returned, memberOf)) as T;
  }

  /** A scope that never ends must not keep the hooks running after its runtime has closed. */
  abandon(): void {
    for (const scope of this.#open) this.#end(scope);
  }

  #end(scope: Scope): void {
    scope.isOpen = false;
    if (this.#open.delete(scope)) context.closed();
  }

  #close(scope: Scope, returned: unknown, memberOf: MemberOf): void {
    this.#end(scope);
    for (const value of reachable([returned], (value) => memberOf(value) !== undefined)) {
      const member = isContainer(value) ? memberOf(value) : undefined;
      if (member?.scope === scope) member.moveTo(nearestOpen(scope, this));
    }
    for (const member of scope.members) member.release();
  }
}
