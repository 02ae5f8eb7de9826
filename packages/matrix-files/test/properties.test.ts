import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sampled } from "@samebit/drivers";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { MatrixFileError, readMatrix, writeMatrix } from "../src/index.js";
import { arrays, file, folder, npy, read, safetensors } from "./fixtures.js";

const seed = 20240611;
const size = (shape) => shape.reduce((a, b) => a * b, 1);

/** Matrices of arbitrary bits, so NaNs, subnormals and both zeros occur. */
const matrices = (shapes) =>
  fc.tuple(fc.constantFrom(...Object.keys(arrays)), shapes).chain(([dtype, shape]) => {
    const length = size(shape) * arrays[dtype].BYTES_PER_ELEMENT;
    const byte = dtype === "bool" ? fc.nat(1) : fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xff));
    return fc
      .array(byte, { minLength: length, maxLength: length })
      .map((raw) => ({ dtype, shape, data: new arrays[dtype](Uint8Array.from(raw).buffer) }));
  });

function canonicalValues({ dtype, data }) {
  const [infinity, nan] = { f16: [0x7c00, 0x7e00], bf16: [0x7f80, 0x7fc0] }[dtype] ?? [];
  return [...data].map((value) => (nan && (value & 0x7fff) > infinity ? nan : value));
}

const anyRank = fc.array(fc.nat(4), { maxLength: 4 });
const grid = (min) => fc.tuple(fc.integer({ min, max: 5 }), fc.integer({ min, max: 5 }));

test.each([
  ["npy", anyRank],
  ["safetensors", anyRank],
  ["npz", anyRank],
  ["mtx.gz", grid(0)],
  ["tsv.gz", grid(1)],
  ["mtx", grid(0)],
  ["csv", grid(1)],
  ["tsv", grid(1)],
  ["txt", grid(1)],
])("what is written as .%s reads back exactly", async (extension, shapes) => {
  const path = join(folder, `trip.${extension}`);
  const property = fc.asyncProperty(matrices(shapes), async (matrix) => {
    const { dtype, shape } = matrix;
    await writeMatrix(path, matrix);
    const keepsType =
      dtype !== "u8" && (extension === "safetensors" || (/np/.test(extension) && dtype !== "bf16"));
    const back = await read(path, keepsType ? {} : { dtype });
    expect(back).toMatchObject({ dtype, shape, data: canonicalValues(matrix) });
  });
  await fc.assert(property, { seed, numRuns: 80 });
});

describe("a damaged file is read or refused in one line", () => {
  const values = Float32Array.of(1, 2, 3, 4, 5, 6);
  const array = npy("<f4", "2, 3", values);
  const sparse = "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 3\n1 1 1.5\n3 1 -2e3\n3 2 7\n";
  const samples = {
    "a.npy": array,
    "fortran.npy": npy(">i8", "1, 3", values, { fortran: true }),
    "stored.npz": zipSync({ "w.npy": array }, { level: 0, mtime: "2020-01-01" }),
    "deflated.npz": zipSync({ "w.npy": array }, { mtime: "2020-01-01" }),
    "a.safetensors": safetensors({ w: { dtype: "F32", shape: [2, 3], data_offsets: [0, 24] } }, values),
    "sparse.mtx": sparse,
    "dense.mtx": "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
    "a.mtx.gz": gzipSync(sparse),
    "a.csv": 'Title\r\n"a";"b"\r\n1,5;"2"\r\n\r\nnan;-4e2\r\n',
    "a.csv.gz": gzipSync("a,b\n1.5,2\n3,4\n"),
    "labels.csv": '"","a","b"\n"x",1.5,2\n"y",3,4\n',
    "octave.txt": "# name: x\n# type: sparse matrix\n# nnz: 2\n# rows: 2\n# columns: 3\n2 1 8\n1 3 7\n",
    "a.txt": "# note\n1.5  2\n3\tinf\n",
  };
  const insertion = fc.oneof(
    fc.uint8Array({ maxLength: 2 }),
    fc.constantFrom(...'",;\n\t -.#09e([{', "", "99999999999", "1e400", "\xff\xff\xff\xff"),
  );
  const edit = fc.record({ at: fc.nat(), insertion, mode: fc.constantFrom("overwrite", "insert", "delete") });

  function applyEdit(contents, { at, insertion, mode }) {
    const start = at % (contents.length + 1);
    const added = Buffer.from(mode === "delete" ? "" : insertion, "latin1");
    const removed = mode === "insert" ? 0 : insertion.length;
    return Buffer.concat([contents.subarray(0, start), added, contents.subarray(start + removed)]);
  }

  test.each(Object.entries(samples))("%s", async (name, sample) => {
    await readMatrix(file(name, sample), { dtype: "f64" });
    let refused = 0;
    const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
    const dtypes = fc.constantFrom(undefined, "f16", "i8");
    const property = fc.asyncProperty(edits, dtypes, async (changes, dtype) => {
      const path = file(name, changes.reduce(applyEdit, Buffer.from(sample)));
      const outcome = await readMatrix(path, { dtype }).catch((error) => error);
      if (outcome instanceof MatrixFileError) {
        refused++;
        expect(outcome.message).not.toMatch(/\p{Cc}/u);
      } else {
        if (outcome instanceof Error) throw outcome;
        expect(outcome.data).toHaveLength(size(outcome.shape));
      }
    });
    await fc.assert(property, { seed, numRuns: sampled(300) });
    expect(refused).toBeGreaterThan(0);
  });

  test.each(Object.keys(samples).filter((name) => !/(mtx|csv|txt)$/.test(name)))(
    "every truncation of %s is refused",
    async (name) => {
      for (let length = 0; length < samples[name].length; length++) {
        const path = file(name, samples[name].subarray(0, length));
        await expect(readMatrix(path, { dtype: "f64" })).rejects.toThrow(MatrixFileError);
      }
    },
  );
});
