// Small files that ask for very much are refused, in a process with little memory.

import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { afterAll, expect, test } from "vitest";
import { graph, model, node } from "./build.js";

const folder = mkdtempSync(join(tmpdir(), "samebit-limits-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Puts bytes in a field, that in another, and so on. The outermost comes first. */
const inside = (numbers, bytes) =>
  numbers.reduceRight(
    (inner, number) => new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(inner).finish(),
    bytes,
  );
const repeated = (count, ...bytes) => Buffer.alloc(count * bytes.length, Buffer.from(bytes));
const [GRAPH, NODE, ATTRIBUTE, SUBGRAPH, INTS] = [7, 1, 5, 6, 8];

/** Each function calls the next twice. */
function doubling(last) {
  const functions = Array.from({ length: 30 }, (_, at) => ({
    domain: "local",
    name: `F${at}`,
    node: at === 29 ? last : [0, 1].map(() => node(`local.F${at + 1}`, [], [])),
  }));
  return model({ nodes: [node("local.F0", [], [])], outputs: ["y"], fields: { functions } });
}

function overlapping() {
  const initializer = Array.from({ length: 1000 }, (_, at) => ({
    ...{ name: `w${at}`, dataType: 2, dims: [1n << 20n], dataLocation: 1 },
    externalData: Object.entries({ location: "w", offset: `${at}` }).map(([key, value]) => ({ key, value })),
  }));
  writeFileSync(join(folder, "w"), new Uint8Array(2 << 20));
  return model({ outputs: [], fields: { graph: { ...graph({ nodes: [], outputs: ["w0"] }), initializer } } });
}

const FILES = [
  ["100,000 nodes", inside([GRAPH], repeated(1e6, 0x0a, 0))],
  ["400,000 nodes, attributes", inside([GRAPH, NODE], repeated(1e6, 0x2a, 0))],
  ["2,000,000 names and numbers", inside([GRAPH, NODE, ATTRIBUTE, INTS], repeated(5e6, 1))],
  [
    "nested more than 32",
    inside([GRAPH, ...Array(2000).fill([NODE, ATTRIBUTE, SUBGRAPH]).flat()], Buffer.of()),
  ],
  ["a name of 20000 bytes", model({ nodes: [], outputs: ["y".repeat(20_000)] })],
  ["100,000 nodes", doubling([])],
  ["2,000,000 names and numbers", doubling([node("Sum", Array(10_000).fill(""), [])])],
  ["bytes of names", doubling([node("Sum", [], ["y".repeat(15_000)])])],
  ["sparse, overlap", overlapping()],
  ["ONNX's limit of 2 GiB", Buffer.of(8, 10), 2 ** 31 + 1],
];

const LOAD_EACH = `
  import { loadModel } from "@samebit/onnx";
  for (const path of process.argv.slice(1))
    await loadModel(undefined, path).catch(({ code, message }) => console.log(code, message));`;

test("each is refused by the name of its limit", async () => {
  const paths = FILES.map(([, bytes, sizeBytes = bytes.length], at) => {
    const path = join(folder, `${at}.onnx`);
    writeFileSync(path, bytes);
    truncateSync(path, sizeBytes);
    return path;
  });
  const options = ["--max-old-space-size=128", "--input-type=module", "--eval", LOAD_EACH];
  const { stdout } = await promisify(execFile)(process.execPath, [...options, ...paths]);
  expect(stdout.trimEnd().split("\n")).toEqual(
    FILES.map(([text]) => expect.stringMatching(`^too-large .*${text}`)),
  );
});
