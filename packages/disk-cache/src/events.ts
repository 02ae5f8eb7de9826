import type { CacheKey, CacheOutcome, DiskCacheOptions } from "./types.js";

export interface Reporter {
  trace(outcome: CacheOutcome, id: string, key?: CacheKey): void;
  /** Says nothing if the topic has come up before. */
  warnOnce(topic: "directory" | "write", message: string): void;
}

/** Keeps a caller's text on one line, and free of terminal escapes. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, " ");
}

function quoteIfNeeded(text: string): string {
  return /^[\w.:/-]+$/.test(text) ? text : printable(JSON.stringify(text));
}

function describe(outcome: CacheOutcome, id: string, key: CacheKey | undefined): string {
  // Outside Node an id is no digest, and its start says nothing.
  const digest = /^[0-9a-f]{12}/.exec(id)?.[0];
  const names = [key?.kind, key?.label, digest].flatMap((name) => (name ? quoteIfNeeded(name) : []));
  const detail = "reason" in outcome ? outcome.reason : `${outcome.sizeBytes} bytes`;
  return `${outcome.type} ${names.join(" ")}: ${detail}`;
}

function notify<T>(listener: (value: T) => void, value: T): void {
  try {
    listener(value);
  } catch {
    // Listeners also run inside background writes, where an error would have no caller and end the process.
  }
}

export function createReporter({ trace, warn = console.warn }: DiskCacheOptions): Reporter {
  const warned = new Set<string>();
  return {
    trace(outcome, id, key) {
      if (trace) notify(trace, { ...outcome, id, kind: key?.kind, message: describe(outcome, id, key) });
    },
    warnOnce(topic, message) {
      if (!warned.has(topic)) notify(warn, printable(message));
      warned.add(topic);
    },
  };
}
