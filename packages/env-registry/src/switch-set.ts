// A module's switches as plain data. A mistake in a declaration is the programmer's, and throws at once.

import type { Declaration, Switch, Typed } from "./kinds.js";
import { expectation, parse, formatValue, anchoredPattern } from "./parse.js";
import { quote } from "./quote.js";

/** The switches of one module, which read as a `T`. It survives JSON and `structuredClone`. */
export interface SwitchSet<T = unknown> extends Typed<T> {
  readonly module: string;
  /** Here each `name` is the variable's full name. */
  readonly switches: Readonly<Record<string, Switch>>;
  /** Full names that no longer act, each with its replacement, or `null` where it has none. */
  readonly retired: Readonly<Record<string, string | null>>;
}

/** The type that reading a set gives: `ValuesOf<typeof switches>`. */
export type ValuesOf<S> = S extends Typed<infer T> ? T : never;

export function defineSwitches<S extends Record<string, Switch>>(definition: {
  /** Who declares these; shown in listings. */
  readonly module: string;
  /** Put before every name as it stands, so it includes its underscore: `"APP_"`. */
  readonly prefix?: string;
  readonly switches: S;
  /** Old names, each with its replacement or `null`. Both are without the prefix. */
  readonly retired?: Readonly<Record<string, string | null>>;
}): SwitchSet<{ readonly [K in keyof S]: ValuesOf<S[K]> }> {
  const { module, prefix = "" } = definition;
  const switches = Object.entries(definition.switches).map(
    ([key, declared]) => [key, { ...declared, name: prefix + declared.name }] as const,
  );
  const retired = Object.entries(definition.retired ?? {}).map(
    ([name, replacement]) => [prefix + name, replacement === null ? null : prefix + replacement] as const,
  );

  const fail = (name: string, cause: string): never => {
    throw new TypeError(`${module} declares the switch ${quote(name)}, but ${cause}`);
  };
  const names = [...switches.map(([, { name }]) => name), ...retired.map(([name]) => name)];
  for (const [at, name] of names.entries()) {
    if (!/^[A-Z_][A-Z0-9_]*$/.test(name)) fail(name, "a name takes capital letters, digits and underscores");
    if (names.indexOf(name) !== at) fail(name, "that name is already taken");
  }
  for (const [, declared] of switches) {
    const cause = ruleMistake(declared) ?? defaultMistake(declared);
    if (cause !== undefined) fail(declared.name, cause);
  }

  // The round trip drops `undefined` fields, and keeps the caller's own arrays from being frozen.
  const set = { module, switches: Object.fromEntries(switches), retired: Object.fromEntries(retired) };
  return JSON.parse(JSON.stringify(set), (_, value: unknown) => Object.freeze(value)) as SwitchSet<never>;
}

function ruleMistake(declared: Declaration): string | undefined {
  switch (declared.kind) {
    case "integer": {
      const { min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER } = declared;
      const sound = Number.isSafeInteger(min) && Number.isSafeInteger(max) && min <= max;
      return sound ? undefined : "its range needs safe integers with min <= max";
    }
    case "choice":
    case "choice-list": {
      const { choices, aliases = {} } = declared;
      const all = declared.kind === "choice-list" && declared.all !== undefined ? [declared.all] : [];
      const words = [...choices, ...Object.keys(aliases), ...all].map((word) => word.toLowerCase());
      if (choices.length === 0) return "it has no choices";
      if (new Set(words).size < words.length) return "two of its words are the same, apart from case";
      if (words.some((word) => word === "" || word !== word.trim() || word.includes(",")))
        return "one of its words is empty, or has a comma or surrounding spaces";
      return Object.values(aliases).every((name) => choices.includes(name))
        ? undefined
        : "an alias stands for no choice";
    }
    case "pattern":
    case "pattern-list":
      try {
        anchoredPattern(declared.pattern);
        return undefined;
      } catch {
        return "its pattern is not valid with the u flag";
      }
    default:
      return undefined;
  }
}

function defaultMistake(declared: Declaration): string | undefined {
  if (declared.default === undefined || !parse(declared, formatValue(declared.default)).fault)
    return undefined;
  return `its default is not ${expectation(declared)}`;
}
