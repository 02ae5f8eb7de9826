// Asks a backend for its adapters. Whatever goes wrong in one backend is its own report, never an error.

import { CONTRACT_VERSION, type Adapter, type Capabilities, type Plugin } from "@samebit/plugin-api";
import { invalid, messageOf } from "../errors.js";
import { createHost, type Host, type HostOptions } from "../host.js";
import {
  BACKEND_NAME,
  backendHiddenBy,
  checkBackendNames,
  deviceHiddenBy,
  deviceSwitches,
  PROCESSOR_BACKENDS,
  restrictCapabilities,
} from "./restrictions.js";

export interface DeviceDescription {
  /** `native`, `cpu`, or a backend's name and its adapter's number, such as `vulkan:0`. */
  readonly id: string;
  readonly backend: string;
  /** As the environment restricts them. */
  readonly capabilities: Capabilities;
}

export interface FoundDevice extends DeviceDescription {
  readonly adapter: Adapter;
}

export interface BackendReport<D = DeviceDescription> {
  readonly backend: string;
  readonly devices: readonly D[];
  /** Set where it has no devices. */
  readonly absent?: { readonly reason: string; readonly remedy: string };
}

export function checkBackends(caller: string, backends: readonly Plugin[]): void {
  const given: unknown = backends;
  const isPlugin = (value: unknown): boolean =>
    typeof value === "object" && typeof (value as Partial<Plugin> | null)?.name === "string";
  if (!Array.isArray(given) || given.length === 0 || !given.every(isPlugin)) {
    throw invalid(caller, "`backends` must list at least one plugin, such as [cpu()]");
  }
  const repeated = backends.find(({ name }, at) => backends.findIndex((other) => other.name === name) !== at);
  if (repeated) throw invalid(caller, `two backends are named ${JSON.stringify(repeated.name)}`);
}

export async function discover(plugin: Plugin, host: Host): Promise<BackendReport<FoundDevice>> {
  const backend = plugin.name;
  const absent = (reason: string, remedy: string): BackendReport<never> => ({
    backend,
    devices: [],
    absent: { reason, remedy },
  });
  const broken = (reason: string, remedy: string): BackendReport<never> => {
    host.log("warn", `the backend ${JSON.stringify(backend)} is left out: ${reason}`);
    return absent(reason, remedy);
  };
  const switches = host.environment.read(deviceSwitches);
  const hiddenBy = backendHiddenBy(backend, switches);
  if (hiddenBy) return absent(`hidden by ${hiddenBy}`, `change or unset ${hiddenBy}`);
  if (plugin.contractVersion !== CONTRACT_VERSION) {
    const reason = `it is written for contract version ${plugin.contractVersion}, and this release has ${CONTRACT_VERSION}`;
    return broken(reason, "install a matching version of the plugin");
  }
  if (!BACKEND_NAME.test(backend))
    return broken("its name is not lower-case letters, digits and hyphens", "rename it");
  // Outside the `try`, so that strict mode's refusal of a plugin's switch reaches the program.
  for (const set of plugin.switches ?? []) host.environment.read(set);

  try {
    const probe = await plugin.probe(host);
    if (!probe.available) return absent(probe.reason, probe.remedy);
    const hiders = probe.adapters.map(({ capabilities }, index) =>
      deviceHiddenBy(backend, index, capabilities, switches),
    );
    const devices = probe.adapters
      .map((adapter, index) => ({
        id: PROCESSOR_BACKENDS.includes(backend) && index === 0 ? backend : `${backend}:${index}`,
        backend,
        capabilities: restrictCapabilities(adapter.capabilities, switches),
        adapter,
      }))
      .filter((_, index) => hiders[index] === undefined);
    if (devices.length > 0) return { backend, devices };
    const [hider] = hiders;
    return hider
      ? absent(`hidden by ${hider}`, `change or unset ${hider}`)
      : absent("it has no devices", "install a driver");
  } catch (error) {
    return broken(`it failed while probing: ${messageOf(error)}`, "report this to the plugin's author");
  }
}

/** Lists every backend's devices, or why it has none. It loads the drivers, and opens no device. */
export async function listDevices(
  options: HostOptions & { readonly backends: readonly Plugin[] },
): Promise<BackendReport[]> {
  checkBackends("listDevices", options.backends);
  const host = createHost(options);
  checkBackendNames(host.environment, options.backends);
  const reports: BackendReport[] = [];
  for (const plugin of options.backends) {
    const report = await discover(plugin, host);
    reports.push({
      ...report,
      devices: report.devices.map(({ id, backend, capabilities }) => ({ id, backend, capabilities })),
    });
  }
  return reports;
}
