import { join } from "node:path";
import { expect, test } from "vitest";
import { expectRefusal, folder, inProcess, samebit } from "./cli.js";

const env = { SAMEBIT_CACHE_DIR: join(folder, "cache") };

test("bench gives each shape's time, rate, error and variant", async () => {
  const { stdout, status } = await samebit(
    "bench 33x20x600:tn 1x64x64:nt softmax:8x100 --device cpu --repeat 2 --json",
  );
  expect(status).toBe(0);
  const [product, vector, softmax] = JSON.parse(stdout).devices[0].results;
  expect(product).toMatchObject({ unit: "GFLOP/s", variant: expect.stringContaining("serial") });
  expect(product.rate * product.medianMs * 1e6).toBeCloseTo(2 * 33 * 20 * 600);
  expect([vector.unit, softmax.unit]).toEqual(["GB/s", "GB/s"]);
  for (const { error } of [product, vector, softmax]) expect(error > 0 && error < 1e-6).toBe(true);
});

test("bench prints what it measured though another device is absent", async () => {
  const { stdout, stderr, status } = await samebit("bench 8 --dtype bf16 --device cpu --device abacus");
  expect(stdout).toMatch(/^8 .*GFLOP\/s +\d\.\de-3 +register-serial/m);
  expect(stderr).toContain("abacus");
  expect(status).not.toBe(0);
});

test("tune's winner is what bench then runs", async () => {
  const forced = { env: { ...env, SAMEBIT_GEMM_VECTOR_LOADS: "1" } };
  const tuned = await samebit("tune 24 --device cpu --json", forced);
  const [{ trials, stored }] = JSON.parse(tuned.stdout).devices[0].results;
  expect(stored).toBe(true);
  expect((await samebit("bench 24 --device cpu --repeat 1", forced)).stdout).toContain(trials[0].variant);
});

test("tune fails where its winners cannot be kept", async () => {
  const { status, stderr } = await samebit("tune 1x8x8 --device cpu", { env: { SAMEBIT_DISK_CACHE: "0" } });
  expect([status, stderr]).toEqual([1, expect.stringContaining("were not kept")]);
});

test.each([
  ["bench 12x12", /"12x12" is not a shape/],
  ["bench 0", /"0" is not a shape/],
  ["tune softmax:4x4", /only products are tuned/],
])("%s is refused", async (line, message) => expectRefusal(await inProcess(line), message));
