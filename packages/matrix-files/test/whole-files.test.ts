// Files of many tensors, tensors as what is written, and bytes as what is read.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import {
  eachMatrix,
  listMatrices,
  readMatrices,
  readMatrix,
  writeMatrices,
  writeMatrix,
} from "../src/index.js";
import { bytes, file, folder, npy, ODD_NAMES, safetensors } from "./fixtures.js";

const mask = { dtype: "u8", shape: [3], data: Uint8Array.of(0, 200, 255) };
const half = { dtype: "f16", shape: [], data: Uint16Array.of(0x3e00) };
const weight = { dtype: "f64", shape: [1, 2], data: Float64Array.of(0.1, -0) };
const none = { dtype: "i32", shape: [0, 4], data: new Int32Array() };
const named = { mask, half, weight, none };

describe.each(["safetensors", "npz"])(".%s", (extension) => {
  const path = join(folder, `whole.${extension}`);

  test("reads back whole, in order, in part and one at a time", async () => {
    await writeMatrices(path, named);
    const all = await readMatrices(path);
    expect(Object.keys(all)).toEqual(Object.keys(named));
    expect(all).toMatchObject(named);
    expect(Object.keys(await readMatrices(path, { names: ["weight", "mask"] }))).toEqual(["weight", "mask"]);
    expect(Object.keys(await readMatrices(`${path}#half`))).toEqual(["half"]);
    expect(await listMatrices(path)).toEqual({ names: Object.keys(named), metadata: {}, shards: [] });
    const seen = [];
    for await (const entry of eachMatrix(path, { maxBytes: 16 })) seen.push(entry);
    expect(seen).toEqual(Object.entries(all));

    const first = readFileSync(path);
    await writeMatrices(path, all);
    expect(readFileSync(path)).toEqual(first);
  });

  test("the limit is on all the matrices, and a notice or an error names its tensor", async () => {
    await writeMatrices(path, named);
    await readMatrices(path, { maxBytes: 21 });
    await expect(readMatrices(path, { maxBytes: 20 })).rejects.toThrow(/take 21 bytes, and the limit is 20/);
    await expect(readMatrices(path, { names: ["wei"] })).rejects.toThrow(/similar names are "weight"/);
    await expect(eachMatrix(path, { maxBytes: 2 }).next()).rejects.toThrow(`${path}#mask: a dense [3] u8`);
    const { mask: narrowed } = await readMatrices(path, { dtype: "i8" });
    expect(narrowed.notices).toEqual([`${path}#mask: 2 values changed in the conversion to i8`]);
  });

  test("any name is only text, and there may be none", async () => {
    const names = [...ODD_NAMES, "", "shape", "x.npy"];
    await writeMatrices(path, Object.fromEntries(names.map((name) => [name, mask])));
    const all = await readMatrices(path);
    expect(Object.keys(all).sort()).toEqual(names.toSorted());
    expect("toString" in all).toBe(false);
    await writeMatrices(path, {});
    expect(await readMatrices(path)).toEqual({});
  });
});

test("every tensor of a safetensors file is aligned, and metadata reads back", async () => {
  const path = join(folder, "aligned.safetensors");
  await writeMatrices(path, named, { metadata: { step: "7" } });
  const stored = readFileSync(path);
  for (const { data } of [half, weight])
    expect(stored.lastIndexOf(bytes(data)) % data.BYTES_PER_ELEMENT).toBe(0);
  expect((await listMatrices(path)).metadata).toEqual({ step: "7" });
});

test("a tensor that cannot be read is named, and can be left out", async () => {
  const path = file(
    "mixed.npz",
    zipSync({ "w.npy": npy("|u1", "3,", mask.data), "labels.npy": npy("<U1", "0,", none.data) }),
  );
  await expect(readMatrices(path)).rejects.toThrow(/mixed.npz#labels: unicode string data/);
  expect(await readMatrices(path, { names: ["w"] })).toMatchObject({ w: mask });
});

test("a format with no names gives one matrix", async () => {
  expect(await readMatrices(file("one.npy", npy("|u1", "3,", mask.data)))).toEqual({
    matrix: { ...mask, notices: [] },
  });
});

test.each([
  ["a.npy", named, {}, /cannot write named matrices to this kind of file; use one of .safetensors, .npz/],
  ["a.npz#w", named, {}, /takes no #name/],
  ["a.npz", weight, {}, /by name, such as/],
  ["a.npz", [weight], {}, /by name, such as/],
  ["a.npz", Promise.resolve(named), {}, /by name, such as/],
  ["a.npz", { w: [1, 2] }, {}, /"w": expected a tensor, or a matrix/],
  ["a.npz", { w: { ...mask, shape: [4] } }, {}, /"w": the shape \[4\] needs 4 values/],
  ["a.npz", { "a\0": mask }, {}, /holds a NUL/],
  ["a.npz", named, { metadata: { a: "b" } }, /holds no metadata/],
  ["a.safetensors", { __metadata__: mask }, {}, /cannot be named/],
  ["a.safetensors", { "\ud800": mask }, {}, /not well-formed/],
  ["a.safetensors", new Map([[1, mask]]), {}, /names must be strings/],
  ["a.safetensors", named, { metadata: { step: 7 } }, /must be strings/],
  ["a.safetensors", named, { metadata: new Map() }, /plain object/],
])("refusal %# leaves %s unwritten", async (name, given, options, message) => {
  const before = readdirSync(folder);
  await expect(writeMatrices(join(folder, name), given, options)).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual(before);
});

describe("a tensor", () => {
  /** Its bytes are not aligned, and are those that it had when it was asked. */
  const tensorOf = ({ dtype, shape, data }) => ({
    dtype,
    shape,
    readBytes: async () => Uint8Array.of(0, ...bytes(data)).subarray(1),
  });

  test("is written with the values that it had at the call", async () => {
    const data = weight.data.slice();
    const tensor = tensorOf({ ...weight, data });
    const writes = [
      writeMatrix(join(folder, "t.csv"), tensor),
      writeMatrices(join(folder, "t.npz"), { mask, tensor }),
    ];
    data.fill(9);
    await Promise.all(writes);
    expect(readFileSync(join(folder, "t.csv"), "utf8")).toBe("0.1,-0\n");
    expect(await readMatrices(join(folder, "t.npz"))).toMatchObject({ mask, tensor: weight });
  });

  test("that fails, or is none, writes nothing", async () => {
    const path = join(folder, "failed.npy");
    const failure = new Error("the device is lost");
    await expect(
      writeMatrix(path, { ...tensorOf(mask), readBytes: () => Promise.reject(failure) }),
    ).rejects.toBe(failure);
    await expect(writeMatrix(path, { ...tensorOf(mask), shape: [2] })).rejects.toThrow(
      /gave 3 bytes for \[2\]/,
    );
    for (const value of [undefined, mask.data, { ...mask, data: [1, 2, 3] }])
      await expect(writeMatrix(path, value)).rejects.toThrow(/expected a tensor, or a matrix/);
    expect(existsSync(path)).toBe(false);
  });
});

test("bytes are read as their file would be, and are not shared", async () => {
  const array = Uint8Array.of(0, ...npy(">i2", "2,", Uint8Array.of(1, 0, 255, 254))).subarray(1);
  expect(await readMatrix(array)).toMatchObject({ dtype: "i32", data: Int32Array.of(256, -2) });
  const entry = (begin) => ({ dtype: "U8", shape: [1], data_offsets: [begin, begin + 1] });
  const two = Uint8Array.from(safetensors({ a: entry(0), b: entry(1) }, Uint8Array.of(5, 6)));
  const all = await readMatrices(two.buffer);
  await expect(readMatrix(two)).rejects.toThrow(
    '<bytes>: the file holds 2 tensors; use readMatrices for "a", "b"',
  );
  await expect(readMatrices(two.subarray(0, -1))).rejects.toThrow(/truncated/);
  two.fill(0);
  expect(all).toMatchObject({ a: { dtype: "u8", data: Uint8Array.of(5) }, b: { data: Uint8Array.of(6) } });
  await expect(readMatrix(zipSync({}))).rejects.toThrow(/not the bytes of a .npy or safetensors file/);
  await expect(readMatrix(undefined)).rejects.toThrow(/expected a path, or a file's bytes/);
});
