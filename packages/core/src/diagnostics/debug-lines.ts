// Lines on stderr that follow a runtime at work.

import type { Device } from "@samebit/plugin-api";
import { debugSwitches, type DebugLog } from "../debug.js";
import type { Host } from "../host.js";
import { describeLaunch, safeName, type Observer } from "./observer.js";

function logDevice(inner: Device, id: string, debug: DebugLog): Partial<Device> {
  return {
    allocate(sizeBytes) {
      debug("memory", `${id} allocate ${sizeBytes} bytes`);
      return inner.allocate(sizeBytes);
    },
    free(buffer) {
      debug("memory", `${id} free ${buffer.sizeBytes} bytes`);
      inner.free(buffer);
    },
    write(buffer, offsetBytes, bytes) {
      debug("transfer", `${id} write ${bytes.length} bytes`);
      inner.write(buffer, offsetBytes, bytes);
    },
    read(buffer, offsetBytes, into) {
      debug("transfer", `${id} read ${into.length} bytes`);
      return inner.read(buffer, offsetBytes, into);
    },
    async compile(kernel, options) {
      const start = performance.now();
      const pipeline = await inner.compile(kernel, options);
      const figures = Object.entries(pipeline.statistics ?? {}).map(
        ([name, value]) => ` ${safeName(name)}=${value}`,
      );
      const took = `ms=${(performance.now() - start).toFixed(1)}`;
      debug(
        "kernel",
        `${id} ${safeName(kernel.name)} workgroup=${kernel.workgroupSize.join("x")} math=${options.math} ${took}${figures.join("")}`,
      );
      return pipeline;
    },
    submit(launches) {
      for (const launch of launches) debug("dispatch", `${id} ${describeLaunch(launch)}`);
      return inner.submit(launches);
    },
    close() {
      debug("device", `${id} close`);
      return inner.close();
    },
  };
}

/** Each launch is submitted alone, so that the stop comes right before it. */
function announceDispatches(inner: Device, id: string, { print }: Host): Partial<Device> {
  return {
    async submit(launches) {
      const times = launches.map((launch) => {
        print(`samebit-kernel-debug ${id} ${describeLaunch(launch)}`);
        // eslint-disable-next-line no-debugger -- It stops only under an inspector, which is what the switch is for.
        debugger;
        return inner.submit([launch]);
      });
      return (await Promise.all(times)).flatMap((time) => time ?? []);
    },
  };
}

export function debugObservers(host: Host): Observer[] {
  const { components, kernelDebug, calls } = host.environment.read(debugSwitches);
  const observers: Observer[] = [];
  if (components.length > 0) observers.push({ wrap: (device, id) => logDevice(device, id, host.debug) });
  if (kernelDebug) observers.push({ wrap: (device, id) => announceDispatches(device, id, host) });
  if (calls) {
    observers.push({
      call({ name, deviceId, views }) {
        const shapes = views.map(({ type, shape }) => `${type}[${shape.join(",")}]`);
        host.print(`samebit-call ${deviceId} ${safeName(name)} ${shapes.join(" ")}`);
      },
    });
  }
  return observers;
}
