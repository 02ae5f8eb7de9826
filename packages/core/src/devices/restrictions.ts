// The switches that hide devices and shrink their limits. None can report more than the hardware has.

import {
  defineSwitches,
  flag,
  integer,
  patternList,
  type Environment,
  type ValuesOf,
} from "@samebit/env-registry";
import type { Limits, Size3 } from "@samebit/kernel/ir";
import type { Capabilities, Plugin } from "@samebit/plugin-api";

export const BACKEND_NAME = /^[a-z][a-z0-9-]*$/;
/** They need no driver. The switches against drivers spare them, and each one's only device has no number. */
export const PROCESSOR_BACKENDS: readonly string[] = ["cpu", "native"];
/** A program need not load all of these, and one environment serves many programs. */
const USUAL_BACKENDS = [...PROCESSOR_BACKENDS, "opencl", "vulkan", "webgpu"];
const group = "Devices";

export const deviceSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    disableGpu: flag({
      name: "DISABLE_GPU",
      default: false,
      group,
      description: "Only `native` and `cpu` remain.",
    }),
    disabledBackends: patternList({
      name: "DISABLE_BACKENDS",
      pattern: /[a-z][a-z0-9-]*/,
      expected: "backend names such as vulkan",
      default: [],
      group,
      description: "Backends to drop without loading them.",
    }),
    visible: patternList({
      name: "DEVICES",
      pattern: /[a-z][a-z0-9-]*(:\d+)?/,
      expected: "device ids such as cpu or vulkan:0",
      group,
      description: "The devices that stay visible. Ids are given before any filtering.",
    }),
    cpuDevices: flag({
      name: "CPU_DEVICES",
      default: true,
      group,
      description: "Off hides the CPU and software devices of every backend but `native` and `cpu`.",
    }),
    minSpec: flag({
      name: "MIN_SPEC",
      default: false,
      group,
      description: "Report the limits that Vulkan 1.3 requires, wherever the hardware's are larger.",
    }),
    workgroupLimit: integer({
      name: "WORKGROUP_LIMIT",
      min: 1,
      group,
      description: "Cap on the reported invocations in a workgroup.",
    }),
    f64: flag({ name: "FP64", default: true, group, description: "Off hides f64 support." }),
  },
});

export type Restrictions = ValuesOf<typeof deviceSwitches>;

/** Reports a name that no backend has, as a bad value. Which names exist is known only now. */
export function checkBackendNames(environment: Environment, backends: readonly Plugin[]): void {
  const { disabledBackends, visible = [] } = environment.read(deviceSwitches);
  const names = [...new Set([...USUAL_BACKENDS, ...backends.map(({ name }) => name)])].filter((name) =>
    BACKEND_NAME.test(name),
  );
  for (const [name, items] of [
    ["DISABLE_BACKENDS", disabledBackends],
    ["DEVICES", visible],
  ] as const) {
    if (items.every((item) => names.includes(item.split(":")[0] ?? ""))) continue;
    const pattern = new RegExp(`(${names.join("|")})(:\\d+)?`);
    const known = patternList({
      name,
      pattern,
      expected: `the backends ${names.join(", ")}`,
      group,
      description: "",
    });
    environment.read(defineSwitches({ module: "@samebit/core", prefix: "SAMEBIT_", switches: { known } }));
  }
}

/** The switch that drops a whole backend, if one does. */
export function backendHiddenBy(backend: string, switches: Restrictions): string | undefined {
  if (switches.disableGpu && !PROCESSOR_BACKENDS.includes(backend)) return "SAMEBIT_DISABLE_GPU";
  if (switches.disabledBackends.includes(backend)) return "SAMEBIT_DISABLE_BACKENDS";
  return switches.visible?.some((id) => id.split(":")[0] === backend) === false
    ? "SAMEBIT_DEVICES"
    : undefined;
}

export function deviceHiddenBy(
  backend: string,
  index: number,
  { kind }: Capabilities,
  switches: Restrictions,
): string | undefined {
  if (switches.visible?.some((id) => id === backend || id === `${backend}:${index}`) === false)
    return "SAMEBIT_DEVICES";
  const onProcessor = kind === "cpu" || kind === "software";
  return !switches.cpuDevices && onProcessor && !PROCESSOR_BACKENDS.includes(backend)
    ? "SAMEBIT_CPU_DEVICES"
    : undefined;
}

function capAxes([x, y, z]: Size3, [capX, capY, capZ]: Size3): Size3 {
  return [Math.min(x, capX), Math.min(y, capY), Math.min(z, capZ)];
}

function capWorkgroup(limits: Limits, invocations: number, size: Size3): Limits {
  return {
    ...limits,
    maxWorkgroupInvocations: Math.min(limits.maxWorkgroupInvocations, invocations),
    maxWorkgroupSize: capAxes(limits.maxWorkgroupSize, size),
  };
}

function minimumSpecification(limits: Limits): Limits {
  return {
    ...capWorkgroup(limits, 128, [128, 128, 64]),
    maxWorkgroupBytes: Math.min(limits.maxWorkgroupBytes, 16384),
    maxGrid: capAxes(limits.maxGrid, [65535, 65535, 65535]),
    maxScalarBytes: Math.min(limits.maxScalarBytes, 128),
    maxBindingBytes: Math.min(limits.maxBindingBytes, 2 ** 27),
  };
}

export function restrictCapabilities(capabilities: Capabilities, switches: Restrictions): Capabilities {
  const cap = switches.workgroupLimit ?? Infinity;
  const limits = switches.minSpec ? minimumSpecification(capabilities.limits) : capabilities.limits;
  return {
    ...capabilities,
    limits: capWorkgroup(limits, cap, [cap, cap, cap]),
    f64: capabilities.f64 && switches.f64,
  };
}
