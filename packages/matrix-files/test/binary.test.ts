import { truncateSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readMatrix } from "../src/index.js";
import { bytes, file, folder, npy, read, refusal, safetensors } from "./fixtures.js";

const pair = Float32Array.of(1, 2);

describe(".npy", () => {
  test("a header longer than 64 KiB, and Python 2's long integers", async () => {
    const path = file("a.npy", npy("<f4", "1L, 2L", pair, { padding: 70_000 }));
    expect(await read(path)).toEqual({ dtype: "f32", shape: [1, 2], data: [1, 2], notices: [] });
  });

  test("Fortran order across several blocks", async () => {
    const [rows, columns] = [1031, 521];
    const stored = new Int32Array(rows * columns).map(
      (_, at) => (at % rows) * columns + Math.floor(at / rows),
    );
    const { data } = await readMatrix(file("a.npy", npy("<i4", [rows, columns], stored, { fortran: true })));
    expect(data).toHaveLength(stored.length);
    expect(data.findIndex((value, index) => value !== index)).toBe(-1);
  });

  test("an int64 that does not fit i32 needs a dtype", async () => {
    const path = file("a.npy", npy("<i8", "2, 2", BigInt64Array.of(1n, -(2n ** 31n), 2n ** 31n, 0n)));
    expect(await refusal(path)).toMatch(/i64 value 2147483648 at \[1, 0\] does not fit i32/);
    expect((await read(path, { dtype: "f64" })).data).toEqual([1, -(2 ** 31), 2 ** 31, 0]);
  });

  test("any nonzero byte is true", async () => {
    expect((await read(file("a.npy", npy("|b1", "3,", Uint8Array.of(0, 1, 255))))).data).toEqual([0, 1, 1]);
  });

  test.each(["<V2", "|V2"])("ml_dtypes' bfloat16, %s, is read only as bf16", async (descriptor) => {
    const bits = Uint16Array.of(0x3f80, 0x4000, 0xc040, 0x0001);
    const path = file("a.npy", npy(descriptor, "2, 2", bits, { fortran: true }));
    expect(await read(path, { dtype: "bf16" })).toMatchObject({
      data: [0x3f80, 0xc040, 0x4000, 1],
      notices: [],
    });
    for (const dtype of [undefined, "f16", "f32"])
      expect(await refusal(path, { dtype })).toMatch(/if they are bfloat16, give dtype: "bf16"/);
    expect(await refusal(file("a.npy", npy("|V4", "2,", bits)), { dtype: "bf16" })).toMatch(/void/);
  });

  test("bytes after the array get a notice", async () => {
    expect((await read(file("a.npy", npy("<f4", "1,", pair)))).notices).toEqual([
      expect.stringMatching(/ignored 4 bytes/),
    ]);
  });

  test.each([
    [npy("<f4", "3,", pair), /truncated: \[3\] of f32 needs 12 bytes, but only 8/],
    [npy("<f4", "1000000, 1000000", pair), /truncated/],
    [npy("<f4", "0, 99999999999999999999", pair), /whole numbers/],
    [npy("<f4", "-2,", pair), /no valid shape/],
    [npy("<f4", "1,".repeat(65), pair), /65 axes/],
    [npy("|O", "1,", pair), /object \(pickled\)/],
    [Buffer.from("\x93NUMPY\x02\0\xff\xff\xff\xff", "latin1"), /header claims 4294967295 bytes/],
    [Buffer.from("\x93NUMPY\x04\0\0\0", "latin1"), /version 4.0/],
    ["1,2,3\n4,5,6\n", /not a .npy file/],
  ])("refusal %#", async (contents, message) => {
    expect(await refusal(file("a.npy", contents))).toMatch(message);
  });

  test("the limit applies to the result", async () => {
    const path = file("a.npy", npy("<f4", "2,", pair));
    expect((await read(path, { maxBytes: 8 })).data).toEqual([1, 2]);
    expect(await refusal(path, { maxBytes: 8, dtype: "f64" })).toMatch(/16 bytes; the limit is 8/);
  });
});

describe(".npz", () => {
  const member = npy("<f4", "2,", pair);

  test("a name chooses among several arrays", async () => {
    const path = file("a.npz", zipSync({ "w.npy": member, "bias.npy": npy("<f4", "", pair.subarray(1)) }));
    expect(await read(`${path}#bias`)).toMatchObject({ shape: [], data: [2] });
    expect(await refusal(path)).toMatch(/2 tensors; add #name to choose from "w", "bias"/);
    expect(await refusal(`${path}#BIA`)).toMatch(/no tensor named "BIA"; similar names are "bias"$/);
  });

  test("a changed value fails the checksum", async () => {
    const archive = Buffer.from(zipSync({ "w.npy": member }, { level: 0 }));
    archive[archive.indexOf(bytes(pair))] ^= 1;
    expect(await refusal(file("a.npz", archive))).toMatch(/checksum/);
  });

  test("a size that deflate cannot reach is refused", async () => {
    const archive = Buffer.from(zipSync({ "w.npy": npy("<f4", "500000000,", pair) }));
    archive.writeUInt32LE(2_100_000_000, archive.indexOf("PK\x01\x02") + 24);
    expect(await refusal(file("a.npz", archive))).toMatch(/more than the archive can hold/);
  });
});

describe("safetensors", () => {
  const tensor = (dtype, shape, begin, end) => ({ dtype, shape, data_offsets: [begin, end] });

  test("unaligned data, odd names, and an unsupported neighbour", async () => {
    const header = {
      __metadata__: { format: "pt" },
      small: tensor("F8_E4M3", [1], 0, 1),
      ["__proto__"]: tensor("F32", [2], 1, 9),
      "a#b": tensor("BF16", [1], 9, 11),
    };
    const data = Buffer.concat([Buffer.of(7), bytes(pair), Buffer.of(0xc0, 0x3f)]);
    const path = file("a.safetensors", safetensors(header, data));
    expect((await read(`${path}#__proto__`)).data).toEqual([1, 2]);
    expect(await read(`${path}#a#b`)).toMatchObject({ dtype: "bf16", data: [0x3fc0] });
    expect((await read(`${path}#a#b`, { dtype: "f32" })).data).toEqual([1.5]);
    expect(await refusal(`${path}#small`)).toMatch(/"F8_E4M3" are not supported/);
  });

  test("one tensor is read from a file far past the limit", async () => {
    const huge = 2 ** 33;
    const contents = safetensors(
      { w: tensor("F32", [2], 0, 8), rest: tensor("I8", [huge], 8, 8 + huge) },
      pair,
    );
    const path = file("sparse.safetensors", contents);
    truncateSync(path, contents.length + huge);
    expect((await read(`${path}#w`)).data).toEqual([1, 2]);
    expect(await refusal(`${path}#rest`)).toMatch(/the limit is 4294967296/);
  });

  test.each([
    [{ w: tensor("F32", [3], 0, 12) }, /truncated/],
    [{ w: tensor("F32", [3], 0, 8) }, /needs 12 bytes, but has 8/],
    [{ w: tensor("F32", [1], 0, 4) }, /belong to no tensor/],
    [{ w: tensor("F32", [2], 0, 8), v: tensor("F32", [1], 4, 8) }, /overlap/],
    [{ w: tensor("F32", [-2], 0, 8) }, /no valid shape for the tensor "w"/],
    [null, /no JSON header/],
  ])("refuses %j", async (header, message) => {
    expect(await refusal(file("a.safetensors", safetensors(header, pair)))).toMatch(message);
  });
});

test("paths and options that cannot be read", async () => {
  expect(await refusal(join(folder, "absent.npy"))).toBe("no such file or directory");
  expect(await refusal(folder)).toMatch(/folder/);
  expect(await refusal(file("a.xlsx", "x"))).toMatch(/use one of .npy/);
  expect(await refusal(file("a.csv", "1"), { dtype: "float" })).toMatch(/float is not a dtype/);
  expect((await read(file("run#2.csv", "1"))).data).toEqual([1]);
});

test("an aborted read rejects with the signal's reason", async () => {
  const member = npy("<f4", "2,", pair);
  for (const path of [
    file("a.csv", "1"),
    file("a.npy", member),
    file("a.npz", zipSync({ "w.npy": member })),
  ]) {
    await expect(readMatrix(path, { signal: AbortSignal.abort("stop") })).rejects.toBe("stop");
  }
});
