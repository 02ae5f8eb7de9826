// A tensor's claim on its storage. It is kept apart from the tensor, so that neither a scope nor the finaliser
// keeps a forgotten tensor alive.

import type { Pool } from "./pool.js";
import type { Scope, Scoped } from "./scope.js";
import type { Storage } from "./storage.js";

export class Claim implements Scoped {
  scope: Scope | undefined;
  isReleased = false;
  /** The program has taken it out of every scope. */
  isKept = false;
  readonly #storage: Storage;
  readonly #claims: Claims | undefined;

  /** With no `claims`, the storage is on no device. */
  constructor(owner: object, storage: Storage, claims: Claims | undefined) {
    this.#storage = storage.retain();
    this.#claims = claims;
    storage.tensorCount++;
    claims?.add(owner, this);
  }

  moveTo(scope: Scope | undefined): void {
    if (this.isReleased) return;
    this.scope?.members.delete(this);
    this.scope = scope;
    scope?.members.add(this);
  }

  release(): void {
    if (this.isReleased) return;
    this.moveTo(undefined);
    this.isReleased = true;
    this.#storage.tensorCount--;
    this.#claims?.remove(this, this.#storage);
  }
}

/** The claims on one device's memory. Those of tensors that are collected are released. */
export class Claims {
  count = 0;
  readonly finaliser = new FinalizationRegistry<Claim>((claim) => claim.release());
  #pool: Pool | undefined;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  add(owner: object, claim: Claim): void {
    this.count++;
    this.finaliser.register(owner, claim, claim);
  }

  remove(claim: Claim, storage: Storage): void {
    this.count--;
    // Finalisers run only between tasks, so a loop that awaits nothing but promises would keep every entry.
    this.finaliser.unregister(claim);
    if (!this.#pool) return;
    storage.release(this.#pool);
    this.#pool.trim();
  }

  /** The device frees everything as it closes. */
  close(): void {
    this.#pool = undefined;
  }
}
