// digest, and the files of many tensors as a command's inputs and outputs.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { createRuntime, digest, transpose } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { readMatrices, writeMatrices, writeMatrix } from "@samebit/matrix-files";
import { afterAll, expect, test } from "vitest";
import { expectRefusal, folder, inProcess, samebit, write } from "./cli.js";

const at = (name) => join(folder, name);
const runtime = await createRuntime({ backends: [cpu()] });
afterAll(() => runtime.close());

const tensors = {
  turned: transpose(
    runtime.tensor(
      [
        [1, NaN, -0],
        [4, 5, 6],
      ],
      { dtype: "f16" },
    ),
  ),
  "two\nlines": runtime.tensor(Uint8Array.of(0, 200, 255)),
  ["__proto__"]: runtime.tensor(true),
};
const expected = Object.fromEntries(
  await Promise.all(Object.entries(tensors).map(async ([name, x]) => [name, await digest(x)])),
);
await writeMatrices(at("model.safetensors"), tensors);
write("model.safetensors.index.json", JSON.stringify({ weight_map: { turned: "model.safetensors" } }));

test("digest prints a file's tensor's digest, with every backend off", async () => {
  await writeMatrix(at("bytes.npy"), tensors["two\nlines"]);
  const env = { SAMEBIT_DISABLE_BACKENDS: "vulkan,opencl,webgpu,native,cpu" };
  expect(await samebit("digest bytes.npy", { env })).toMatchObject({
    status: 0,
    stdout: `${expected["two\nlines"]}\n`,
    stderr: "",
  });
});

test("digest names every tensor of a file, or takes one", async () => {
  await writeMatrices(at("model.npz"), tensors);
  const lines = `${expected.__proto__}  __proto__\n${expected.turned}  turned\n${expected["two\nlines"]}  two\\u000alines\n`;
  for (const file of ["model.safetensors", "model.npz"])
    expect((await inProcess(`digest ${file}`)).stdout).toBe(lines);
  for (const file of ["model.npz#turned", "model.safetensors.index.json"])
    expect(JSON.parse((await inProcess(`digest ${file} --json`)).stdout)).toEqual({
      file,
      tensors: [{ name: "turned", dtype: "f16", shape: [3, 2], digest: expected.turned }],
    });
});

test("digest takes the options of a read, and refuses what it cannot read", async () => {
  write("table.csv.gz", gzipSync("b,name,a\n4,x,1\n5,y,nan\n6,z,-0\n"));
  expect(await inProcess("digest table.csv.gz --columns a,b --dtype f16")).toMatchObject({
    status: 0,
    stdout: `${expected.turned}\n`,
  });
  expectRefusal(await inProcess("digest table.csv.gz"), /table.csv.gz: line 2.*--columns/);
  await writeMatrices(at("empty.npz"), {});
  expectRefusal(await inProcess("digest empty.npz"), /holds no tensors/);

  await writeMatrix(at("half.npy"), { dtype: "f16", shape: [1], data: Uint16Array.of(0x3fc0) });
  write("raw.npy", Buffer.from(readFileSync(at("half.npy"), "latin1").replace("<f2", "<V2"), "latin1"));
  expectRefusal(await inProcess("digest raw.npy"), /if they are bfloat16, give --dtype bf16/);
  expect((await inProcess("digest raw.npy --dtype bf16")).stdout.trim()).toBe(
    await digest(runtime.tensor([1.5], { dtype: "bf16" })),
  );
});

test("a workload loads uint8 as i32 unless it asks for u8", async () => {
  const text = `{ version: 1, inputs: { wide: { file: bytes.npy }, narrow: { file: bytes.npy, dtype: u8 } },
    steps: [{ name: a, op: add, args: [wide, 1] }, { name: b, op: add, args: [narrow, 1] }], outputs: { a: a.npz#a, b: b.npz#b } }`;
  expect(await inProcess(["run", "--text", text, "--device", "cpu"])).toMatchObject({ status: 0 });
  expect({ ...(await readMatrices(at("a.npz"))), ...(await readMatrices(at("b.npz"))) }).toMatchObject({
    a: { dtype: "i32", data: Int32Array.of(1, 201, 256) },
    b: { dtype: "u8", data: Uint8Array.of(1, 201, 0) },
  });
});

test("a shard of an input is not written over", async () => {
  const command = "softmax model.safetensors.index.json#turned --device cpu --out";
  expectRefusal(await inProcess(`${command} model.safetensors`), /also an input/);
  expect((await inProcess(`${command} other.safetensors`)).status).toBe(0);
});
