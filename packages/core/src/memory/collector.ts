// The garbage collector cannot feel device memory: a forgotten tensor is a few bytes to it. So when a program
// waits for the device and its memory has grown, the collector is run, and finalisers are given a turn.

import { collectGarbage } from "@samebit/plugin-api";
import type { Claims } from "./claim.js";
import type { Pool } from "./pool.js";

const LEAST_GROWTH_BYTES = 256 * 2 ** 20;
/** What a tensor counts for by itself, so that millions of tiny ones are collected too. */
const TENSOR_BYTES = 4096;
/** After a collection that freed little, the next waits this many times as long as that one took. */
const BACK_OFF = 20;

/** Taken early, so that a test's fake timers cannot hang a read. */
const { setTimeout: startTimer } = globalThis;
const nextTask = (): Promise<void> => new Promise((resolve) => startTimer(resolve, 0));

export class Collector {
  readonly #pool: Pool;
  readonly #claims: Claims;
  /** The least weight since the last collection, and the weight that it left. */
  #leastBytes = 0;
  #leftBytes = 0;
  #restUntilMs = 0;

  constructor(pool: Pool, claims: Claims) {
    this.#pool = pool;
    this.#claims = claims;
  }

  get #weightBytes(): number {
    return this.#pool.usedBytes + this.#claims.count * TENSOR_BYTES;
  }

  /** Gives something to wait for only where it collects. */
  collectIfDue(): Promise<void> | undefined {
    const weight = this.#weightBytes;
    const hasGrown = (from: number): boolean => weight > from + Math.max(LEAST_GROWTH_BYTES, from / 4);
    this.#leastBytes = Math.min(this.#leastBytes, weight);
    if (!hasGrown(this.#leastBytes)) return undefined;
    // A program that disposes by itself may rise and fall by this much in every round.
    return hasGrown(this.#leftBytes) || performance.now() >= this.#restUntilMs
      ? this.#collect(weight)
      : undefined;
  }

  async #collect(beforeBytes: number): Promise<void> {
    const startMs = performance.now();
    this.#leastBytes = this.#leftBytes = beforeBytes;
    collectGarbage();
    // The first timer may already be due when the finalisers' task is posted.
    await nextTask();
    await nextTask();
    this.#leastBytes = this.#leftBytes = this.#weightBytes;
    const nowMs = performance.now();
    const freedLittle = beforeBytes - this.#leftBytes < LEAST_GROWTH_BYTES / 2;
    this.#restUntilMs = freedLittle ? nowMs + BACK_OFF * (nowMs - startMs) : 0;
  }
}
