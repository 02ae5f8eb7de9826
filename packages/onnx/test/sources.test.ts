// Paths, URLs and bytes, and external data from each.

import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { AttributeProto_AttributeType as Kind } from "onnx-buf";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { loadModel } from "../dist/index.js";
import { openPath } from "../dist/node/paths.js";
import { graph, host, model, node } from "./build.js";

const root = mkdtempSync(join(tmpdir(), "samebit-onnx-"));
const requests = [];
const server = createServer(({ url }, response) => {
  requests.push(url);
  const path = decodeURIComponent(url.split("?")[0]);
  if (path === "/dropped")
    return response.writeHead(200, { "content-length": 99 }).write("x", () => response.destroy());
  if (path === "/models/endless.bin") return response.write(weights);
  try {
    response.end(readFileSync(join(root, path)));
  } catch {
    response.writeHead(404).end("<html>");
  }
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

const runtime = await createRuntime({ backends: [native(), cpu()] });
beforeEach(() => void (requests.length = 0));
afterAll(async () => {
  server.close().closeAllConnections();
  rmSync(root, { recursive: true });
  await runtime.close();
});

function save(name, bytes) {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
  return path;
}

async function read(source, options) {
  using loaded = await loadModel(runtime, source, options);
  return [...(await (await loaded.run({})).y.read())];
}

const expectRefused = (source, code, text, options?) =>
  expect(read(source, options)).rejects.toMatchObject({
    name: "OnnxError",
    code,
    message: expect.stringContaining(text),
  });

// Longer than one window of the file, and than one chunk of a download.
const values = Array.from({ length: 50_000 }, (_, at) => at);
const plain = model({ nodes: [], initializers: { y: host("f32", [values.length], values) }, outputs: ["y"] });

describe("a model", () => {
  const path = save("models/a #1.onnx", plain);

  test.each([
    ["a path", path],
    ["a file URL", pathToFileURL(path)],
    ["a file URL's text", pathToFileURL(path).href],
    ["an HTTP URL", new URL(`${origin}/models/a%20%231.onnx`)],
    ["an HTTP URL's text", `${origin}/models/a%20%231.onnx?download=true`],
    ["an ArrayBuffer", plain.slice().buffer],
  ])("loads from %s", async (_, source) => expect(await read(source)).toEqual(values));

  test.each([
    ['absent.onnx": there is no such file', join(root, "absent.onnx")],
    ["it is a folder", root],
    ["/absent.onnx: the server answered 404 Not Found", `${origin}/absent.onnx?token=secret`],
    ["the download broke off", `${origin}/dropped`],
    ["it is not a valid URL", "https://"],
    ["give a path, a URL or bytes", undefined],
  ])("is unreadable: %s", (text, source) => expectRefused(source, "unreadable", text));

  test("that changes while it is read is refused", async () => {
    const { bytes } = await openPath(save("changing.onnx", plain));
    save("changing.onnx", plain.subarray(1));
    expect(() => bytes.subarray(0, 8)).toThrow("it changed while it was being read");
  });

  const header = JSON.stringify({ w: { dtype: "U8", shape: [1], data_offsets: [0, 1] } });
  test.each([
    ["it is empty", ""],
    ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 90387606\n"],
    ["an HTML page", "\n<!DOCTYPE html><title>Sign in</title>"],
    [".ort format", "\x14\0\0\0ORTM\0\0\0\0\x08\0\x0c\0"],
    ["safetensors", `${String.fromCharCode(header.length)}\0\0\0\0\0\0\0${header}\0`],
    ["a zip archive", "PK\x03\x04\0\0\x08\x08"],
    ["gzip", gzipSync(plain)],
    ["JSON", '{\n  "error": "Entry not found"}'],
    ["its encoding is broken at byte", "Entry not found"],
    ["cut short, as by a download that did not finish: it has 1000 bytes", plain.subarray(0, 1000)],
  ])("is something else: %s", (text, content) => expectRefused(Buffer.from(content), "damaged", text));
});

const weights = new Uint8Array(Float32Array.of(1, 2, 3, 4).buffer);

const outside = (entries, dims = [2n]) => ({
  ...{ name: "y", dataType: 1, dims, dataLocation: 1 },
  externalData: Object.entries(entries).map(([key, value]) => ({ key, value: String(value) })),
});

const keeping = (entries, nodes = []) =>
  model({
    outputs: [],
    fields: { graph: { ...graph({ nodes, outputs: ["y"] }), initializer: [outside(entries)] } },
  });

describe("external data", () => {
  save("models/sub/w 1?.bin", weights);
  save("models/w.bin", weights);
  save("secret.bin", weights);
  save("models-too/secret.bin", weights);

  /** By path, by URL, and as bytes. */
  const sources = (bytes) => [save("models/m.onnx", bytes), `${origin}/models/m.onnx`, bytes];

  test("is read from the model's folder, or from what the program gives", async () => {
    const [path, url, bytes] = sources(keeping({ location: "./sub\\w 1?.bin", offset: 4, length: 8 }));
    for (const source of [path, url]) expect(await read(source)).toEqual([2, 3]);
    for (const data of [weights, join(root, "secret.bin"), `${origin}/secret.bin`])
      expect(await read(bytes, { externalData: { "sub/w 1?.bin": data } })).toEqual([2, 3]);
    expect(await read(path, { externalData: { "./sub/w 1?.bin": new Uint8Array(12) } })).toEqual([0, 0]);
    await expectRefused(bytes, "unreadable", "give that file in the option externalData");
  });

  test("may be an attribute, or a sparse tensor's values", async () => {
    const t = outside({ location: "w.bin", offset: 12 }, [1n]);
    const indices = { dataType: 7, dims: [1n], int64Data: [1n] };
    const nodes = [
      node("Constant", [], "shape", { value_ints: [2] }),
      { ...node("ConstantOfShape", ["shape"], "a"), attribute: [{ name: "value", type: Kind.TENSOR, t }] },
      node("Add", ["a", "b"], "y"),
    ];
    const sparseInitializer = [{ values: { ...t, name: "b" }, indices, dims: [2n] }];
    const bytes = model({
      outputs: [],
      fields: { graph: { ...graph({ nodes, outputs: ["y"] }), sparseInitializer } },
    });
    expect(await read(sources(bytes)[0])).toEqual([4, 8]);
  });

  test.each([
    ...["../secret.bin", "sub/../../secret.bin", "..\\secret.bin", join(root, "secret.bin"), "C:secret.bin"],
    ...[`${origin}/secret.bin`, `${origin.slice("http:".length)}/secret.bin`, "w.bin\0", ".", ""],
  ])("is never read from outside (%#)", async (location) => {
    for (const source of sources(keeping({ location })))
      await expectRefused(source, "unreadable", "not a file inside the model's folder");
    expect(requests).toEqual(["/models/m.onnx"]);
  });

  test("has a name that a URL takes literally", async () => {
    await expectRefused(sources(keeping({ location: "%2e%2e/secret.bin" }))[1], "unreadable", "404");
    expect(requests.at(-1)).toBe("/models/%252e%252e/secret.bin");
  });

  test("follows a link only if it stays in the folder", async () => {
    const links = { near: "w.bin", far: "../secret.bin", up: "..", beside: "../models-too/secret.bin" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "models", name));
    expect(await read(sources(keeping({ location: "near" }))[0])).toEqual([1, 2]);
    for (const location of ["far", "up/secret.bin", "beside"])
      await expectRefused(sources(keeping({ location }))[0], "unreadable", "leads out of the model's folder");
  });

  test("is found in the Hugging Face cache, where every file is a link", async () => {
    mkdirSync(join(root, "snapshot"));
    symlinkSync(save("blobs/1", keeping({ location: "w.bin" })), join(root, "snapshot/m.onnx"));
    symlinkSync(save("blobs/2", weights), join(root, "snapshot/w.bin"));
    expect(await read(join(root, "snapshot/m.onnx"))).toEqual([1, 2]);
  });

  test.each([
    ['it has 16 bytes, and the tensor "y" ends at 20', { offset: 12 }],
    ["needs 8 bytes of external data, and has 12", { length: 12 }],
    ['the offset "-4"', { offset: -4 }],
    ['the length "8e0"', { length: "8e0" }],
  ])("is damaged: %s", async (text, entries) => {
    for (const source of sources(keeping({ location: "w.bin", ...entries })))
      await expectRefused(source, "damaged", text, source.buffer && { externalData: { "w.bin": weights } });
  });

  test("is downloaded no further than it is needed, and not at all for a model that is refused", async () => {
    await expectRefused(
      sources(keeping({ location: "w.bin" }, [node("Absent", [], "z")]))[1],
      "unsupported",
      "Absent",
    );
    expect(requests).toEqual(["/models/m.onnx"]);
    expect(await read(sources(keeping({ location: "endless.bin" }))[1])).toEqual([1, 2]);
  });
});
