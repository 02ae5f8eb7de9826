// What a runtime takes from the process around it: switches, a log and the disk cache.

import { createDiskCache, defaultCacheDirectory, type DiskCache } from "@samebit/disk-cache";
import { choice, createEnvironment, defineSwitches, flag, integer, path } from "@samebit/env-registry";
import { processEnvironment, type Environment } from "@samebit/env-registry";
import type { PluginContext } from "@samebit/plugin-api";
import { createDebugLog, type DebugLog } from "./debug.js";
import { nodeProcess } from "./platform.js";

/** Part of every cache key. Raise it when stored probes or tuning results change their meaning. */
const CACHE_GENERATION = "samebit-1";

const LOG_LEVELS = ["quiet", "fatal", "error", "warn", "info", "detail", "trace"] as const;
export type LogLevel = Exclude<(typeof LOG_LEVELS)[number], "quiet">;

export const hostSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    strict: flag({
      name: "STRICT",
      default: false,
      group: "Policy",
      description:
        "What would be a warning about a switch is an error, so a mistyped restriction cannot fail open.",
    }),
    diskCache: flag({
      name: "DISK_CACHE",
      default: true,
      group: "Cache",
      description: "Off neither reads nor writes the disk cache.",
    }),
    cacheDirectory: path({
      name: "CACHE_DIR",
      group: "Cache",
      description: "The cache's directory, in place of the user's own cache folder.",
    }),
    cacheMegabytes: integer({
      name: "CACHE_MAX_MB",
      min: 1,
      max: 2 ** 30,
      default: 1024,
      group: "Cache",
      description: "The cache's size in MiB, past which the least recently used entries go.",
    }),
    precompiled: flag({
      name: "PRECOMPILED",
      default: true,
      group: "Cache",
      description: "Off ignores shipped tuning tables and imported cache bundles.",
    }),
    logLevel: choice({
      name: "LOG_LEVEL",
      choices: LOG_LEVELS,
      aliases: {
        default: "warn",
        0: "warn",
        1: "quiet",
        2: "fatal",
        3: "error",
        4: "warn",
        5: "info",
        6: "detail",
        7: "trace",
      },
      default: "warn",
      group: "Logging",
      description: "The least severe messages to log, by name or number.",
    }),
    logIds: flag({
      name: "LOG_IDS",
      default: false,
      group: "Logging",
      description: "Prefix log lines with the process and thread id.",
    }),
  },
});

export interface HostOptions {
  /** Switches laid over the process's own, for tests and browsers. They cannot lift its `SAMEBIT_OPT_DISABLE`. */
  readonly environment?: Readonly<Record<string, string>> | undefined;
  /** Takes each line that would go to stderr: warnings, explanations and traces. */
  readonly log?: ((line: string) => void) | undefined;
}

export interface Host extends PluginContext {
  readonly environment: Environment;
  readonly cache: DiskCache;
  readonly log: (level: LogLevel, message: string) => void;
  /** Writes a line that a switch asked for, whatever the log level. */
  readonly print: (line: string) => void;
  readonly debug: DebugLog;
}

export function createHost({
  environment: variables,
  log: write = (line) => console.error(line),
}: HostOptions): Host {
  const strict = "SAMEBIT_STRICT";
  const environment = variables
    ? createEnvironment({
        source: { ...processEnvironment().variables, ...variables },
        strict,
        warn: ({ message }) => write(message),
      })
    : processEnvironment({ strict });
  const switches = environment.read(hostSwitches);
  const prefix = switches.logIds
    ? `[${nodeProcess?.pid ?? 0}:${nodeProcess?.getBuiltinModule("node:worker_threads").threadId ?? 0}] `
    : "";
  const print = (line: string): void => write(prefix + line);
  const debug = createDebugLog(environment, print);

  function log(level: LogLevel, message: string): void {
    if (LOG_LEVELS.indexOf(level) <= LOG_LEVELS.indexOf(switches.logLevel))
      print(`samebit ${level}: ${message}`);
  }

  const cache = createDiskCache({
    directory: switches.cacheDirectory ?? defaultCacheDirectory("samebit", environment.variables),
    enabled: switches.diskCache,
    generation: CACHE_GENERATION,
    maxBytes: switches.cacheMegabytes * 2 ** 20,
    ignoreImported: !switches.precompiled,
    warn: (message) => log("warn", message),
    trace: ({ message }) => debug("cache", message),
  });
  return { environment, cache, log, print, debug };
}

/** The disk cache that a runtime with these options would use. */
export function openCache(options: HostOptions = {}): DiskCache {
  return createHost(options).cache;
}
