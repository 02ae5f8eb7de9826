// Releases the resources of devices that a program drops without closing. The collector cannot feel their memory, so
// it is asked to run as devices pile up, and before memory is refused.

import { collectGarbage } from "@samebit/plugin-api";

const MIN_GARBAGE_BYTES = 128 * 2 ** 20;

interface Held {
  readonly mappedBytes: number;
  release(): void;
}

const owners = new Map<Held, WeakRef<object>>();
const registry = new FinalizationRegistry(release);
/** What devices held after the last collection here. */
let keptBytes = 0;

const totalBytes = (): number => [...owners.keys()].reduce((sum, { mappedBytes }) => sum + mappedBytes, 0);

/** Releases them now, unless that is done already. */
export function release(held: Held): void {
  if (owners.delete(held)) held.release();
}

/** `held` must not refer to its owner. */
export function releaseWith(owner: object, held: Held): void {
  keptBytes = Math.min(keptBytes, totalBytes());
  if (totalBytes() > MIN_GARBAGE_BYTES + 2 * keptBytes) releaseForgotten(held);
  owners.set(held, new WeakRef(owner));
  registry.register(owner, held);
}

/** Does nothing where only the asking device is open. */
export function releaseForgotten(asking: Held): void {
  if (owners.size === (owners.has(asking) ? 1 : 0)) return;
  collectGarbage();
  for (const [held, owner] of owners) if (!owner.deref()) release(held);
  keptBytes = totalBytes();
}
