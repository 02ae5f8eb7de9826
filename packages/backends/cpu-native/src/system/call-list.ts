// A list of C calls that lies in C's memory, so that machine code can make them where no JavaScript may run.

import { CALL } from "../layout.js";
import { libc, memcpy, type NativeCall } from "./library.js";

const malloc = libc.bind("malloc", "size_t", "size_t");
const free = libc.bind("free", "void", "size_t");

/** The function with which machine code frees each entry that it has run. */
export const freeEntry = libc.addressOf("free");

export interface CallEntry {
  readonly address: number;
  previous: CallEntry | undefined;
  next: CallEntry | undefined;
}

const words = new BigInt64Array(CALL.sizeBytes / 8);

function createEntry(call: NativeCall): CallEntry {
  const address = malloc(CALL.sizeBytes);
  if (address === 0) throw new Error("malloc failed");
  words.fill(0n);
  words[CALL.function / 8] = BigInt(call.address);
  words.set(call.arguments.map(BigInt), CALL.arguments / 8);
  memcpy(address, words, CALL.sizeBytes);
  return { address, previous: undefined, next: undefined };
}

function link(previous: CallEntry, next: CallEntry | undefined): void {
  previous.next = next;
  if (next) next.previous = previous;
  words[0] = BigInt(next?.address ?? 0);
  memcpy(previous.address + CALL.next, words, 8);
}

/** Running a list frees it, and it must not be used afterwards. */
export class CallList {
  /** It stays first, so its address is the list's. */
  readonly head: CallEntry;
  #last: CallEntry;

  constructor(first: NativeCall) {
    this.head = this.#last = createEntry(first);
  }

  /** Puts the call last, or straight after another. */
  add(call: NativeCall, after = this.#last): CallEntry {
    const entry = createEntry(call);
    link(entry, after.next);
    link(after, entry);
    if (after === this.#last) this.#last = entry;
    return entry;
  }

  remove(entry: CallEntry): void {
    const previous = entry.previous ?? this.head;
    link(previous, entry.next);
    if (entry === this.#last) this.#last = previous;
    free(entry.address);
  }
}

/** Makes one call write its result among the arguments of a later one. Each has the index of an argument. */
export function passResult(from: CallEntry, resultIndex: number, to: CallEntry, argumentIndex: number): void {
  words[0] = BigInt(to.address + CALL.arguments + 8 * argumentIndex);
  memcpy(from.address + CALL.arguments + 8 * resultIndex, words, 8);
}
