// Opens a device, and finds out what its arithmetic really does.

import { defineSwitches, integer } from "@samebit/env-registry";
import type { Target } from "@samebit/generators";
import { probeArithmetic, probeKey, type Arithmetic } from "@samebit/lowering";
import type { Capabilities, Device } from "@samebit/plugin-api";
import { debugSwitches } from "../debug.js";
import { wantsTimestamps } from "../diagnostics/profile.js";
import type { Host } from "../host.js";
import { codeKey } from "./code-identity.js";
import { reportCompilerWaits } from "./compiler-wait.js";
import type { DeviceDescription, FoundDevice } from "./discovery.js";

export const waitSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    timeoutSeconds: integer({
      name: "FENCE_TIMEOUT_S",
      min: 1,
      max: 2_000_000,
      group: "Submission",
      description: "Bound on one wait for the device; past it, a typed error.",
    }),
    pollSleepMicroseconds: integer({
      name: "POLL_SLEEP_US",
      min: 0,
      max: 1_000_000,
      group: "Submission",
      description: "Sleep between polls of a busy device: less CPU, more latency.",
    }),
  },
});

export interface DeviceInfo extends DeviceDescription {
  /** What the probe found. */
  readonly arithmetic: Arithmetic;
}

export interface OpenDevice {
  readonly id: string;
  readonly backend: string;
  readonly device: Device;
  readonly target: Target;
}

function measureArithmetic(device: Device, capabilities: Capabilities, { cache }: Host): Promise<Arithmetic> {
  const fields = probeKey(device, capabilities, codeKey(device));
  if (!fields) return probeArithmetic(device, capabilities);
  return cache.getOrBuild<Arithmetic>(
    { kind: "probe", fields, machineLocal: true, label: capabilities.name },
    {
      async build() {
        const value = await probeArithmetic(device, capabilities);
        return { value, bytes: new TextEncoder().encode(JSON.stringify(value)) };
      },
      load: (bytes) => JSON.parse(new TextDecoder().decode(bytes)) as Arithmetic,
    },
  );
}

export async function openDevice(
  { id, backend, adapter, capabilities }: FoundDevice,
  host: Host,
): Promise<OpenDevice> {
  const { timeoutSeconds, pollSleepMicroseconds } = host.environment.read(waitSwitches);
  const opened = await adapter.open({
    timeoutMs: timeoutSeconds && timeoutSeconds * 1000,
    timestamps: wantsTimestamps(host),
    debug: host.environment.read(debugSwitches).kernelDebug,
    pollSleepMicroseconds,
  });
  const device = reportCompilerWaits(opened, id, capabilities, host);
  try {
    // The hardware's own capabilities, so that no switch that restricts them changes what the probe sees.
    const arithmetic = await measureArithmetic(device, adapter.capabilities, host);
    host.debug("device", `${id} open ${JSON.stringify({ ...capabilities, arithmetic })}`);
    const usable = { ...capabilities, f64: capabilities.f64 && arithmetic.f64 };
    return {
      id,
      backend,
      device,
      target: { capabilities: usable, arithmetic, registered: device.registered ?? [] },
    };
  } catch (error) {
    await device.close();
    throw error;
  }
}
