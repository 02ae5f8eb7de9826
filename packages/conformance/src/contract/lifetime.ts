// What an adapter states, and how its devices begin and end.

import { isDeepStrictEqual } from "node:util";
import { isRequired, operations } from "@samebit/kernel/ir";
import { DeviceError, type Capabilities, type Device, type DeviceOptions } from "@samebit/plugin-api";
import { demand, messageOf, Unsupported, type Check } from "../check.js";
import type { Subject } from "../subject.js";
import { Mirror, mixKernel } from "./mirror.js";

const STRICT = { math: "strict" } as const;

function checkCapabilities(capabilities: Capabilities): void {
  const withoutUndefined = (object: object): object =>
    Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));
  const copy: unknown = JSON.parse(JSON.stringify(capabilities));
  demand(isDeepStrictEqual(copy, withoutUndefined(capabilities)), "they do not survive JSON");
  const { name, driver, language, limits, serialLanes, exactOperations, fastOperations } = capabilities;
  demand([name, driver, language].every(Boolean), "name, driver and language must not be empty");
  for (const [limit, value] of Object.entries<unknown>({ ...limits })) {
    const whole = [value].flat().every((part) => Number.isInteger(part) && Number(part) > 0);
    demand(whole, `${limit} must be whole and positive`);
  }
  demand(256 % limits.bindingAlignmentBytes === 0, "bindingAlignmentBytes must be a power of two up to 256");
  demand(limits.maxScalarBytes >= 128, "maxScalarBytes must be at least 128");
  demand([4, 8, 16, 32].includes(limits.maxVectorLanes), "maxVectorLanes must be 4, 8, 16 or 32");
  demand((serialLanes ?? 1) <= limits.maxVectorLanes, "serialLanes passes maxVectorLanes");
  demand(
    !capabilities.checksAccesses || limits.bindingAlignmentBytes === 1,
    "checksAccesses needs an alignment of 1",
  );
  for (const operation of [...exactOperations, ...fastOperations]) {
    demand(operation in operations && !isRequired(operation), `${operation} is not an optional operation`);
  }
}

async function expectClosed(call: string, act: () => unknown): Promise<void> {
  try {
    await act();
  } catch (error) {
    const closed = error instanceof DeviceError && error.code === "closed";
    demand(closed, `${call} after close did not fail with the DeviceError "closed": ${messageOf(error)}`);
    return;
  }
  throw new Error(`${call} succeeded after close`);
}

export function lifetimeChecks(subject: Subject): Check[] {
  async function withDevice(
    options: DeviceOptions,
    use: (device: Device, mirror: Mirror) => Promise<void>,
  ): Promise<void> {
    const device = await subject.adapter.open(options);
    try {
      await use(device, new Mirror(device, await device.compile(mixKernel(), STRICT)));
    } finally {
      await device.close();
    }
  }

  const checks: Record<string, Check["run"]> = {
    "capabilities are plain JSON, within the contract's bounds": () =>
      checkCapabilities(subject.adapter.capabilities),

    "source gives text"() {
      const source: unknown = subject.device.source(mixKernel(), STRICT);
      demand(typeof source === "string" && source !== "", "it gave none");
    },

    "timestamps give one time for each launch": () =>
      withDevice({ timestamps: true }, async (device, mirror) => {
        const [a, b] = [mirror.allocate(16), mirror.allocate(16)];
        const times = await device.submit([mirror.mix(a, b), mirror.mix(b, a), mirror.mix(a, b)]);
        await mirror.settle();
        if (!times) throw new Unsupported("the device gives no times");
        const sound = times.length === 3 && times.every((time) => Number.isFinite(time) && time >= 0);
        demand(sound, `three launches gave the times [${times.join(", ")}]`);
      }),

    "close finishes queued work, refuses later calls, and leaves other devices open": () =>
      withDevice({}, async (device, mirror) => {
        const [a, b] = [mirror.allocate(16), mirror.allocate(16)];
        const launch = mirror.mix(a, b);
        mirror.submit(launch);
        await Promise.all([mirror.settle(), device.close()]);
        await expectClosed("allocate", () => device.allocate(16));
        await expectClosed("write", () => device.write(a.range.buffer, 0, new Uint8Array(4)));
        await expectClosed("read", () => device.read(a.range.buffer, 0, new Uint8Array(4)));
        await expectClosed("compile", () => device.compile(mixKernel(), STRICT));
        await expectClosed("submit", () => device.submit([launch]));

        const pipeline = await subject.device.compile(mixKernel(), STRICT);
        const other = new Mirror(subject.device, pipeline);
        other.submit(other.mix(other.allocate(16), other.allocate(16)));
        pipeline.release?.();
        await other.settle();
      }),
  };
  return Object.entries(checks).map(([name, run]) => ({ name, run }));
}
