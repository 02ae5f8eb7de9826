import { createRuntime } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { examples, runExample } from "@samebit/vitest-config/docs";
import { afterAll, expect, test } from "vitest";
import { graph, host, model, node } from "../../onnx/test/build.js";
import { InferenceSession, samebit, Tensor } from "../dist/index.js";

const runtime = await createRuntime({ backends: [cpu()] });
afterAll(() => runtime.close());

const bytes = model({
  inputs: { ids: { type: "i64", shape: ["batch", -1] } },
  initializers: { one: host("i64", [], [1]) },
  nodes: [
    node("Sub", ["ids", "one"], "less"),
    node("Cast", ["less"], "half", { to: 10 }),
    node("Less", ["less", "one"], "isLow"),
  ],
  outputs: { less: { type: "i64", shape: ["batch", 2] }, half: { type: "f16" }, isLow: { type: "bool" } },
});
const feeds = { ids: new Tensor("int64", [0n, 3n], [1, 2]) };

test("a session describes its model, gives onnxruntime's types, and frees its memory", async () => {
  const session = await InferenceSession.create(bytes, samebit({ runtime }));
  expect(session.inputMetadata).toEqual([
    { name: "ids", isTensor: true, type: "int64", shape: ["batch", ""] },
  ]);
  expect(session.outputNames).toEqual(["less", "half", "isLow"]);
  const { less, half, isLow } = await session.run(feeds);
  expect([less.type, less.dims, less.data]).toEqual(["int64", [1, 2], BigInt64Array.of(-1n, 2n)]);
  expect([half.type, new Uint16Array(half.data.buffer)]).toEqual(["float16", Uint16Array.of(0xbc00, 0x4000)]);
  expect([isLow.type, isLow.data]).toEqual(["bool", Uint8Array.of(1, 0)]);
  expect(runtime.statistics().usedBytes).toBeGreaterThan(0);
  await session.release();
  expect(runtime.statistics().usedBytes).toBe(0);
  await expect(session.run(feeds)).rejects.toMatchObject({ code: "disposed" });
});

test("a run gives only the outputs that are asked for, in the program's tensors if it has them", async () => {
  const session = await InferenceSession.create(bytes, { executionProviders: ["samebit"] });
  expect(Object.keys(await session.run(feeds, ["isLow"]))).toEqual(["isLow"]);
  const less = new Tensor("int64", [0n, 0n], [1, 2]);
  await session.run(feeds, { less });
  expect([...less.data]).toEqual([-1n, 2n]);
  await expect(session.run(feeds, { isLow: less })).rejects.toThrow("is bool of shape [1, 2]");
  await session.release();
});

test("the default runtime outlives each session but the last, and each run that has begun", async () => {
  await expect(InferenceSession.create(Uint8Array.of(1))).rejects.toMatchObject({ code: "damaged" });
  const [first, second] = await Promise.all([1, 2].map(() => InferenceSession.create(bytes)));
  await Promise.all([first.release(), first.release()]);
  const [{ less }] = await Promise.all([second.run(feeds), second.release()]);
  expect([...less.data]).toEqual([-1n, 2n]);
});

test("external data comes in each of onnxruntime's forms", async () => {
  const tensor = { name: "y", dataType: 1, dataLocation: 1, externalData: [{ key: "location", value: "w" }] };
  const fields = { graph: { ...graph({ nodes: [], outputs: ["y"] }), initializer: [tensor] } };
  const { buffer } = Float32Array.of(7);
  for (const data of [buffer, new Uint8Array(buffer), new Blob([buffer])]) {
    const options = { ...samebit({ runtime }), externalData: [{ path: "w", data }] };
    const session = await InferenceSession.create(model({ outputs: [], fields }), options);
    expect([...(await session.run({})).y.data]).toEqual([7]);
    await session.release();
  }
});

test("the README's example prints what it says", async () => {
  const [example] = examples(new URL("../README.md", import.meta.url));
  expect((await runExample(example)).stdout).toBe("Float32Array(2) [ 2, 6 ]\n");
});
