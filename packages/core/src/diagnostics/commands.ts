// Logs each operation as a `samebit` command line: a workload of one step, on random inputs of the same
// types and shapes. The line can be pasted into a POSIX shell.

import { defineSwitches, flag } from "@samebit/env-registry";
import { samebitVocabulary } from "@samebit/policy";
import type { Host } from "../host.js";
import { safeName, type CallRecord, type Observer } from "./observer.js";

export const commandSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    commands: flag({
      name: "LOG_COMMANDS",
      default: false,
      group: "Logging",
      description: "Log a samebit command line that reproduces each operation's shapes and options.",
    }),
  },
});

/** JSON text with no single quote and nothing unprintable, so that single quotes around it are safe. */
function quote(text: string): string {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/['\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, escape);
}

/** JSON, with the workload format's words for the numbers that JSON lacks. */
function spell(value: unknown, nameOf: (value: unknown) => string | undefined): string {
  const name = nameOf(value);
  if (name !== undefined) return quote(name);
  if (Array.isArray(value)) return `[${value.map((item) => spell(item, nameOf)).join(",")}]`;
  if (typeof value === "object" && value !== null) {
    const given = Object.entries(value).filter(([, item]) => item !== undefined && item !== null);
    return `{${given.map(([key, item]) => `${quote(key)}:${spell(item, nameOf)}`).join(",")}}`;
  }
  if (typeof value === "boolean") return String(value);
  if (typeof value !== "number") return quote(String(value));
  if (Number.isFinite(value)) return Object.is(value, -0) ? "-0.0" : String(value);
  return quote(Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

/** The grants that held at the call, whether the runtime's or its own. */
function grantsOf({ policy, options }: CallRecord): Record<string, string> | undefined {
  const reasons = options?.grants;
  const held = samebitVocabulary.grants.filter((grant) => policy.has(grant));
  if (held.length === 0) return undefined;
  return Object.fromEntries(held.map((grant) => [grant, reasons?.[grant] ?? "the logged program gave it"]));
}

function commandOf(record: CallRecord): string {
  const { name, deviceId, options, indices, keepsSubnormals } = record;
  if (!record.arguments) return `# no samebit command runs the program's own kernel ${safeName(name)}`;

  const tensors = [...new Set(record.tensors)];
  function nameOf(value: unknown): string | undefined {
    const at = tensors.findIndex((tensor) => tensor === value);
    return at < 0 ? undefined : `x${at}`;
  }
  const step = spell(
    { name: "y", op: name, args: record.arguments, ...options, grants: grantsOf(record) },
    nameOf,
  );
  const inputs = tensors.map((tensor, seed) => {
    const { dtype, shape } = tensor;
    const random = ["f64", "f32", "f16", "bf16"].includes(dtype) ? "uniform" : "integers";
    return [
      `x${seed}`,
      { random, shape, dtype, seed, high: tensor === indices?.tensor ? indices.limit : undefined },
    ] as const;
  });
  const workload = `{"version":1,"inputs":${spell(Object.fromEntries(inputs), nameOf)},"steps":[${step}]}`;
  // A backend's name is letters, digits and hyphens, so an id needs no quotes.
  return `samebit run --device ${deviceId}${keepsSubnormals ? "" : " --subnormals device"} --text '${workload}'`;
}

export function commandObservers({ environment, print }: Host): Observer[] {
  return environment.read(commandSwitches).commands ? [{ call: (record) => print(commandOf(record)) }] : [];
}
