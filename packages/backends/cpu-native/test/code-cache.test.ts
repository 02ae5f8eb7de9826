import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { testContext } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { afterAll, expect, test } from "vitest";
import { download, failsWith, hasDevice, launchOf, open, STRICT, upload } from "./devices.js";

const cacheDirectory = mkdtempSync(join(tmpdir(), "samebit-code-"));
afterAll(() => rmSync(cacheDirectory, { recursive: true }));

const LENGTH = 100;
const filling = (value) =>
  buildKernel({ name: "fill", workgroupSize: 1 }, (k) => {
    const out = k.output("out", "f32");
    for (let at = 0; at < LENGTH; at++) out.store(at, k.f32(value));
  });

/** On a new device, with a new view of the cache. */
async function fill(value) {
  const { cache, cacheEvents } = testContext({ cacheDirectory });
  const device = await open({ cache });
  const range = upload(device, new Uint32Array(LENGTH).fill(1));
  await device.submit([launchOf(await device.compile(filling(value), STRICT), [range])]);
  await cache.flush();
  return [cacheEvents[0].type, new Float32Array((await download(device, range)).buffer).at(-1)];
}

test.runIf(hasDevice)("a kernel's code comes back from the disk, and no other kernel's does", async () => {
  for (const outcome of ["miss", "hit"])
    for (const value of [0, -0, Infinity, NaN]) expect(await fill(value)).toEqual([outcome, value]);
});

test.runIf(hasDevice)("a device that closes while the cache is read loads nothing", async () => {
  const device = await open({ cache: testContext({ cacheDirectory }).cache });
  const compiling = expect(device.compile(filling(7), STRICT)).rejects.toEqual(failsWith("closed"));
  await device.close();
  await compiling;
});
