import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listMatrices, readMatrices } from "../src/index.js";
import { file, folder, read, refusal, safetensors } from "./fixtures.js";

const entry = (at) => ({ dtype: "F32", shape: [1], data_offsets: [4 * at, 4 * at + 4] });
const shard = (name, tensors) =>
  file(
    name,
    safetensors(
      Object.fromEntries(Object.keys(tensors).map((key, at) => [key, entry(at)])),
      Float32Array.from(Object.values(tensors)),
    ),
  );
const index = (map, name = "model/m.safetensors.index.json") =>
  file(name, JSON.stringify({ metadata: { total_size: 12 }, weight_map: map }));

for (const name of ["model/part", "blobs", "snapshot"]) mkdirSync(join(folder, name), { recursive: true });
const one = shard("model/1.safetensors", { a: 1, ["__proto__"]: 2, unlisted: 0 });
const two = shard("model/part/2.safetensors", { b: 3 });
const outside = shard("outside.safetensors", { a: 4 });
symlinkSync(outside, join(folder, "model/link.safetensors"));
symlinkSync(folder, join(folder, "model/up"));
file("model/damaged.safetensors", "not a header");

test("an index is read as one file", async () => {
  const path = index({ b: "part/2.safetensors", a: "1.safetensors", ["__proto__"]: "./1.safetensors" });
  const all = Object.entries(await readMatrices(path));
  expect(all.map(([name, { data }]) => `${name} ${data}`)).toEqual(["b 3", "a 1", "__proto__ 2"]);
  expect(await listMatrices(path)).toMatchObject({ metadata: { total_size: "12" }, shards: [two, one] });
  await expect(readMatrices(path, { maxBytes: 11 })).rejects.toThrow(/take 12 bytes/);
});

test("one tensor needs only its own shard", async () => {
  const path = index({ a: "1.safetensors", b: "absent.safetensors" });
  expect((await read(`${path}#a`)).data).toEqual([1]);
  await expect(readMatrices(path)).rejects.toThrow(/#b: the shard "absent.safetensors": no such file/);
});

test("an index and its shards may be links into one folder, as in Hugging Face's cache", async () => {
  const path = join(folder, "snapshot/m.safetensors.index.json");
  symlinkSync(index({ a: "1.safetensors" }, "blobs/0f"), path);
  symlinkSync(shard("blobs/1e", { a: 5 }), join(folder, "snapshot/1.safetensors"));
  expect((await read(path)).data).toEqual([5]);
});

test.each([
  ["../outside.safetensors", /outside the index's folder/],
  ["..\\outside.safetensors", /outside the index's folder/],
  ["C:outside.safetensors", /outside the index's folder/],
  ["link.safetensors", /link that leads outside/],
  ["up/outside.safetensors", /link that leads outside/],
  ["part", /"part": this is a folder/],
  ["part/2.safetensors", /no tensor named "a", though the index says so/],
  ["damaged.safetensors", /the shard "damaged.safetensors": the header claims/],
  [7, /names no file for the tensor "a"/],
])("the shard %j is refused", async (name, message) => {
  expect(await refusal(index({ a: name }))).toMatch(message);
});

test("an absolute path, and what is no index, are refused", async () => {
  expect(await refusal(index({ a: one }))).toMatch(/outside the index's folder/);
  expect(await refusal(index(undefined))).toMatch(/no weight_map/);
  expect(await refusal(file("x.safetensors.index.json", "{"))).toMatch(/not valid JSON/);
});
