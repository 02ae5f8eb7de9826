// Diagnostics watch a runtime from outside: each wraps its device, or listens to its calls. With no switch
// set there is none, and the launch path pays nothing.

import type { ElementType } from "@samebit/kernel";
import type { View } from "@samebit/generators";
import type { Device, Launch } from "@samebit/plugin-api";
import type { CallGrants, Snapshot } from "@samebit/policy";
import { messageOf } from "../errors.js";
import type { Host } from "../host.js";
import { nodeProcess } from "../platform.js";
import type { ScheduleItem } from "../schedule/item.js";

export interface CallRecord {
  readonly name: string;
  readonly deviceId: string;
  readonly backend: string;
  /** Those among its arguments and options. */
  readonly tensors: readonly { readonly dtype: ElementType; readonly shape: readonly number[] }[];
  /** Of its tensors; or of its result, where it takes none. */
  readonly views: readonly View[];
  /** The positional arguments, without the runtime. None for the program's own kernel. */
  readonly arguments: readonly unknown[] | undefined;
  readonly options: { readonly grants?: CallGrants | undefined } | undefined;
  /** A tensor whose values must lie from 0 to below a limit. */
  readonly indices: { readonly tensor: object; readonly limit: number } | undefined;
  readonly policy: Snapshot;
  readonly keepsSubnormals: boolean;
}

export interface WrittenBuffer {
  readonly binding: number;
  readonly element: ElementType;
}

export interface LaunchOrigin {
  readonly item: ScheduleItem;
  readonly variant: string | undefined;
  readonly written: readonly WrittenBuffer[];
}

/** Filled only while something observes. */
export const origins = new WeakMap<Launch, LaunchOrigin>();

export interface Observer {
  /** Gives the methods that it replaces. */
  wrap?(device: Device, deviceId: string): Partial<Device>;
  call?(record: CallRecord): void;
  /** The program waited for the device, from `startMs` on the `performance.now()` clock. */
  stalled?(startMs: number): void;
}

export function wrapDevice(inner: Device, deviceId: string, observer: Observer): Device {
  const replaced = observer.wrap?.(inner, deviceId);
  return {
    allocate: (...given) => inner.allocate(...given),
    free: (...given) => inner.free(...given),
    write: (...given) => inner.write(...given),
    read: (...given) => inner.read(...given),
    compile: (...given) => inner.compile(...given),
    source: (...given) => inner.source(...given),
    submit: (...given) => inner.submit(...given),
    close: () => inner.close(),
    compilerKey: inner.compilerKey,
    registered: inner.registered ?? [],
    // Whoever watches `compile` must see every kernel.
    saver: replaced?.compile ? undefined : inner.saver,
    ...replaced,
  };
}

/** A name that cannot break a log line, shift a column or start a spreadsheet formula. */
export function safeName(name: string): string {
  if (/^[A-Za-z_][\w+.-]*$/.test(name)) return name;
  const escape = (text: string): string => `\\u${text.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `'${name.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}'"\\]/gu, escape)}'`;
}

export function describeLaunch(launch: Launch): string {
  const origin = origins.get(launch);
  const shapes = origin?.item.outputs.map(({ view }) => `${view.type}[${view.shape.join(",")}]`).join(" ");
  const variant = origin?.variant === undefined ? "" : ` variant=${origin.variant}`;
  return `${safeName(origin?.item.policy.kernel ?? "")} -> ${shapes ?? ""} grid=${launch.grid.join("x")}${variant}`;
}

/** Spelt out, so that these declarations need none of Node's. */
interface FileSystem {
  mkdirSync(path: string, options: { recursive: true }): unknown;
  statSync(path: string, options: { throwIfNoEntry: false }): { size: number } | undefined;
  writeFileSync(path: string, contents: string | Uint8Array): void;
  appendFileSync(path: string, contents: string): void;
}

/** A diagnostic that cannot write its file says so, and never fails the program. */
export function writeFiles(variable: string, { log }: Host, write: (fs: FileSystem) => void): void {
  try {
    const fs = nodeProcess?.getBuiltinModule("node:fs");
    if (!fs) throw new Error("there is no file system here");
    write(fs);
  } catch (error) {
    log("warn", `${variable}: ${messageOf(error)}`);
  }
}
