// What the backend does for NVIDIA's driver alone, on a device that is made to give NVIDIA's vendor number.

import { openDevice } from "@samebit/harness";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { CL, loadDriver } from "../src/driver.js";
import { opencl } from "../src/plugin.js";
import { bytesOf, hasDevice, stepper, whole } from "./setting.js";

describe.runIf(hasDevice)("with NVIDIA's vendor number", () => {
  let cl;
  beforeEach(() => {
    cl = loadDriver();
    const { clGetDeviceInfo } = cl;
    vi.spyOn(cl, "clGetDeviceInfo").mockImplementation((device, name, size, value, needed) => {
      const status = clGetDeviceInfo(device, name, size, value, needed);
      if (name === CL.DEVICE_VENDOR_ID) value?.writeUint32LE(0x10de);
      return status;
    });
  });
  afterEach(() => vi.restoreAllMocks());

  test("kept files do not make the build ask for -g", async () => {
    const kept = new Map();
    const { device } = await openDevice(opencl());
    await device.compile(stepper, { math: "strict", keep: (extension, text) => kept.set(extension, text) });
    await device.close();
    expect(kept.get("options.txt").split(/\s/)).not.toContain("-g");
  });

  test("reads keep their order, through mapped blocks that are reused and then unmapped", async () => {
    const calls = ["clEnqueueMapBuffer", "clEnqueueUnmapMemObject", "clEnqueueReadBuffer"];
    const [map, unmap, read] = calls.map((call) => vi.spyOn(cl, call));
    const { device } = await openDevice(opencl());
    const [pipeline, buffer] = [await device.compile(stepper, { math: "strict" }), device.allocate(16)];
    const launch = { pipeline, buffers: [whole(buffer)], scalars: Uint32Array.of(1), grid: [1, 1, 1] };
    async function step() {
      const words = new Uint32Array(4);
      await Promise.all([device.submit([launch]), device.read(buffer, 0, bytesOf(words))]);
      return words[3];
    }
    device.write(buffer, 0, new Uint8Array(16));
    // The first read seems to run until the second is queued, so each needs a block of its own.
    const running = vi.spyOn(cl, "clGetEventInfo").mockImplementation((...args) => (args[3].fill(1), 0));
    const both = Promise.all([step(), step()]);
    running.mockRestore();
    expect([...(await both), await step()]).toEqual([1, 4, 13]);
    await device.close();

    const mapped = map.mock.results.map(({ value }) => value);
    expect(mapped).toHaveLength(2);
    expect(new Set(read.mock.calls.map((args) => args[5]))).toEqual(new Set(mapped));
    expect(unmap.mock.results.map(({ value }) => value)).toEqual([0, 0]);
  });
});
