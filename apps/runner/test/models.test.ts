// infer, models as steps, and verify on a model. Finding a node takes many runs, so the devices run in this process.

import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readMatrices, readMatrix, writeMatrices, writeMatrix } from "@samebit/matrix-files";
import { describe, expect, test, vi } from "vitest";
import { graph, host, model, node } from "../../../packages/onnx/test/build.js";
import { expectRefusal, folder, inProcess, read, samebit as spawned, write } from "./cli.js";
import { faultyPlugin } from "./plugins.js";

vi.mock("../src/isolation/parent.js", () => import("./no-isolation.js"));

const samebit = (args) => inProcess(args, "../src");
const infer = (args) => samebit(`infer ${args} --device cpu`);
const at = (name) => join(folder, name);
const valuesOf = ({ dtype, shape, data }) => [dtype, shape, [...data]];

async function json(args) {
  const { status, stdout, stderr } = await samebit(`${args} --json`);
  expect(stdout, stderr).not.toBe("");
  return { status, ...JSON.parse(stdout) };
}

/** Scales a table, looks up rows, and multiplies by `w`. */
const scorer = (w, change = (same) => same) =>
  model({
    nodes: [],
    outputs: [],
    fields: {
      graph: change(
        graph({
          inputs: { ids: { type: "i64", shape: ["length"] }, scale: { type: "f32", shape: [] } },
          initializers: {
            table: host("f32", [3, 2], [1, 2, 3, 4, -5, 6]),
            w,
            end: host("i64", [], [2n ** 62n]),
          },
          nodes: [
            node("Mul", ["table", "scale"], "scaled"),
            // No tensor can hold its result, which must not hide the nodes after it.
            node("Min", ["end", "end"], "far"),
            node("Gather", ["scaled", "ids"], "rows"),
            { ...node("MatMul", ["rows", "w"], "product"), name: "/head/MatMul" },
            node("Relu", ["product"], "scores"),
            node("ArgMax", ["scores"], "best", { axis: 1, keepdims: 0 }),
          ],
          outputs: ["scores", "best"],
        }),
      ),
    },
  });
const W = host("f32", [2, 2], [1, 0, 1, 1]);
write("scorer.onnx", scorer(W));
const identity = (type, shape) =>
  write(
    `same-${type}.onnx`,
    model({ inputs: { x: { type, shape } }, nodes: [node("Identity", ["x"], "y")], outputs: ["y"] }),
  );

/** As NumPy saves an array of Python's integers. */
function writeInt64(name, values) {
  const header = `{'descr': '<i8', 'fortran_order': False, 'shape': (${values.length},), }`.padEnd(117);
  const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1");
  write(name, Buffer.concat([start, Buffer.from(BigInt64Array.from(values).buffer)]));
}

writeInt64("ids.npy", [2n, 0n]);
writeInt64("huge.npy", [2n ** 40n]);
write("ids.csv", "2,0\n");
write("half.csv", "2,0.5\n");
write("grid.csv", "2,0\n1,1\n");
await writeMatrix(at("wide.npy"), { dtype: "f64", shape: [2], data: Float64Array.of(0.1, 2) });
const GIVEN = "scorer.onnx --input ids=ids.npy --input scale=2";

describe("infer", () => {
  test("prints each output, or the one that is picked", async () => {
    expect(await infer(GIVEN)).toEqual({
      status: 0,
      stdout: "# scores of f32[2,2]\n2 12\n6 4\n\n# best of i32[2]\n1\n0\n",
      stderr: "",
    });
    expect((await infer("scorer.onnx --input ids=ids.csv --input scale=2 --only best")).stdout).toBe(
      "1\n0\n",
    );
  });

  test("takes its inputs from one file, and writes its outputs to one", async () => {
    const ids = { dtype: "i32", shape: [2], data: Int32Array.of(2, 0) };
    await writeMatrices(at("all.npz"), { ids, scale: ids, spare: ids });
    const { stderr } = await infer("scorer.onnx --input all.npz --input scale=2 --out both.safetensors");
    expect(stderr).toBe('all.npz: the model does not take "spare"\n');
    const { scores, best } = await readMatrices(at("both.safetensors"));
    expect([scores, best].map(valuesOf)).toEqual([
      ["f32", [2, 2], [2, 12, 6, 4]],
      ["i32", [2], [1, 0]],
    ]);
    const { outputs } = await json(`infer ${GIVEN} --device cpu`);
    const { tensors } = await json("digest both.safetensors");
    expect(outputs).toMatchObject(tensors.toReversed());
    expect(outputs[1].values).toEqual([1, 0]);
  });

  test.each([
    ["f32", ["n"], "wide.npy", [2], [Math.fround(0.1), 2]],
    ["f32", ["n"], "half.csv", [2], [2, 0.5]],
    ["f16", [1, 1, 2, 2], "grid.csv", [1, 1, 2, 2], [0x4000, 0, 0x3c00, 0x3c00]],
    ["i8", [2], "ids.npy", [2], [2, 0]],
    ["bool", [1], "true", [1], [1]],
  ])("gives %s%j what %s holds", async (type, declared, source, shape, values) => {
    expect((await infer(`${identity(type, declared)} --input ${source} --out y.npy`)).stderr).toBe("");
    expect(valuesOf(await readMatrix(at("y.npy")))).toEqual([type, shape, values]);
  });

  write("odd.onnx", model({ nodes: [node("StringSplit", [], "y")], outputs: ["y"] }));
  test.each([
    [
      "scorer.onnx --input ids=ids.npy",
      /"scale" is missing; the model takes "ids" of i64\[length\], "scale" of f32\[\]/,
    ],
    [`${GIVEN} --input idz=ids.npy`, /no input "idz"; did you mean "ids"/],
    [`${GIVEN} --input ids=ids.csv`, /"ids" is given twice/],
    ["scorer.onnx --input ids.npy", /needs a name, as in NAME=FILE/],
    [
      "scorer.onnx --input scale=2 --input ids=half.csv",
      /ids: it must be i64\[length\].* half.csv holds 0.5/,
    ],
    ["scorer.onnx --input scale=2 --input ids=grid.csv", /must be i64\[length\], and grid.csv is i32\[2,2\]/],
    ["scorer.onnx --input scale=2 --input ids=wide.npy", /wide.npy is f64\[2\]/],
    ["scorer.onnx --input scale=2 --input ids=huge.npy", /huge.npy: .*1099511627776/],
    ["scorer.onnx --input scale=2 --input ids=0.5", /ids: .*0.5/],
    ["scorer.onnx --input scale=2 --input ids=3", /^samebit: scorer.onnx: .*(range|index)/],
    [`${GIVEN} --only bests`, /no output "bests"; did you mean "best"/],
    [`${GIVEN} --out y.npy`, /gives scores, best; write a .safetensors or .npz/],
    [`${GIVEN} --only best --out ids.npy`, /ids.npy is also an input/],
    ["absent.onnx", /absent.onnx: no such file/],
    ["ids.csv", /^samebit: ids.csv: .*ONNX/],
  ])("%s gets one message", async (args, message) => expectRefusal(await infer(args), message));

  test("an operator that no device has is the user's mistake", async () => {
    expect(await infer("odd.onnx")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("StringSplit"),
    });
  });
});

const JOB = `version: 1
inputs:
  raw: { values: [1, -1], dtype: i32 }
  two: { values: 2 }
steps:
  - { name: ids, op: add, args: [raw, 1] }
  - { name: net, op: infer, model: scorer.onnx, inputs: { ids: ids, scale: two } }
  - { name: rows, op: split, args: [net.scores, 2] }
  - { name: total, op: sum, args: [rows.1] }
`;
write("job.yaml", JOB);

describe("a step", () => {
  test("runs a model between other steps, and a sweep can choose its file", async () => {
    write("scorer-1.onnx", scorer(W));
    write("scorer-2.onnx", scorer(host("f32", [2, 2], [2, 0, 0, 3])));
    const swept = JOB.replace("scorer.onnx", '"scorer-${n}.onnx"');
    write("swept.yaml", `${swept}sweep: { n: [1, 2] }\noutputs: { total: "total-\${n}.csv" }`);
    expect(await samebit("run swept.yaml --device cpu --repeat 1")).toMatchObject({ status: 0, stderr: "" });
    expect([read("total-1.csv"), read("total-2.csv")]).toEqual(["10\n", "16\n"]);
  });

  test.each([
    ["scorer.onnx", "absent.onnx", /line 7, .*absent.onnx: no such file/],
    ["ids: ids", "idz: ids", /line 7, .*no input "idz"/],
    [", scale: two", "", /line 7, .*"scale" is missing/],
    ["scale: two", "scale: twi", /line 7, .*named "twi"/],
    ["scale: two", "scale: ids", /line 7, .*"scale" must be f32\[\], and ids is i32\[2\]/],
    ["net.scores", "net.score", /line 8, .*did you mean "net.scores"/],
    ["two } }", "two }, outputs: [best] }", /line 8, .*named "net.scores"/],
  ])("with %s as %j is refused before any work", async (from, to, message) => {
    expectRefusal(await samebit(`run ${write("wrong.yaml", JOB.replace(from, to))} --check`), message);
  });

  test("that a model's result does not suit is named when it runs", async () => {
    write("wrong.yaml", JOB.replace("net.scores, 2", "net.scores, 3"));
    expectRefusal(await samebit("run wrong.yaml --device cpu"), /line 8, .*rows: split/);
  });
});

describe("verify", () => {
  /** Its product drops the last term, where `when` holds of the launch. */
  const dropping = (name, when) => {
    const change = `(device) => {
      const { registered: [real], submit } = ownProduct(device);
      async function compile(problem, epilogue) {
        const [right, wrong] = await Promise.all([0, 1].map((lost) => real.compile({ ...problem, k: problem.k - lost }, epilogue)));
        return { launchesOf: (launch) => (${when} ? wrong : right).launchesOf(launch) };
      }
      return { submit, registered: [{ ...real, compile }] };
    }`;
    return `--plugin ${faultyPlugin(name, change)} --device cpu --device ${name}`;
  };

  test("names the first node that differs, and its element", async () => {
    const { status, stdout } = await samebit(`verify ${GIVEN} ${dropping("short", "true")} --save no.json`);
    expect(stdout).toContain("short:0 first differs from cpu at scores\n");
    expect(stdout).toContain(`the first node that differs is "/head/MatMul"
    product = MatMul(rows, w), f32[2,2]
    element [0, 0] is -10, and 2 by cpu`);
    expect([status, existsSync(at("no.json"))]).toEqual([2, false]);
    expect((await json(`verify job.yaml ${dropping("short", "true")}`)).differences).toMatchObject([
      { step: "net.scores", firstNode: { node: "/head/MatMul", name: "product" } },
    ]);
  });

  test("finds a fault that shows only where nodes are fused", async () => {
    // To keep the product beside its Relu takes a fourth buffer.
    const { status, stdout } = await samebit(
      `verify ${GIVEN} ${dropping("fusing", "launch.buffers.length < 4")}`,
    );
    expect([status, stdout]).toEqual([2, expect.stringContaining("a kernel that fuses nodes differs")]);
  });

  test("gives a model the command's grants, and lists them beside a difference", async () => {
    const x = { type: "f32", shape: [1] };
    const nodes = [node("Mul", ["x", "x"], "square"), node("Sub", ["square", "one"], "y")];
    write(
      "near.onnx",
      model({ inputs: { x }, initializers: { one: host("f32", [], [1]) }, nodes, outputs: ["y"] }),
    );
    const [given, grant] = [
      `near.onnx --input x=${1 + 2 ** -12} --device cpu`,
      "--grant cross-kernel-contraction=why",
    ];
    expect((await json(`infer ${given} ${grant}`)).outputs[0].values).toEqual([2 ** -11 + 2 ** -24]);
    await samebit(`verify ${given} --save near.json`);
    const { differences } = await json(`verify ${given} ${grant} --against near.json`);
    expect(differences).toMatchObject([{ step: "y", grants: { "cross-kernel-contraction": "why" } }]);
  });

  test("a manifest follows the model to another folder, and notices another model or other data", async () => {
    const externalData = [{ key: "location", value: "w.bin" }];
    const external = (graph) => ({
      ...graph,
      initializer: graph.initializer.map((one) =>
        one.name === "w" ? { ...one, rawData: undefined, dataLocation: 1, externalData } : one,
      ),
    });
    mkdirSync(at("first"));
    write("first/scorer.onnx", scorer(W, external));
    write("first/w.bin", W.data);
    write("first/job.yaml", JOB);
    const subjects = (place) => [`${place}/job.yaml`, `${place}/${GIVEN}`];
    const verifyAll = async (place, flag) => {
      const results = [];
      for (const [index, subject] of subjects(place).entries())
        results.push(await samebit(`verify ${subject} --device cpu ${flag} ${index}.json`));
      return results;
    };
    expect(await verifyAll("first", "--save")).toMatchObject([{ status: 0 }, { status: 0 }]);
    cpSync(at("first"), at("second"), { recursive: true });
    expect(await verifyAll("second", "--against")).toMatchObject([{ status: 0 }, { status: 0 }]);
    expectRefusal(await samebit(`verify second/${GIVEN} --save second/w.bin`), /would replace/);

    write("second/w.bin", Float32Array.of(1, -0, 1, 1));
    for (const result of await verifyAll("second", "--against"))
      expectRefusal(result, /of another model: the external data of second.scorer.onnx changed/);
    write("second/scorer.onnx", scorer(W));
    for (const result of await verifyAll("second", "--against"))
      expectRefusal(result, /of another model: second.scorer.onnx changed/);
  });

  test("a workload reaches a device's own process", async () => {
    const { status, stdout } = await spawned(`verify job.yaml --device cpu --save own.json`);
    expect(
      [
        status,
        JSON.parse(read("own.json"))
          .cases[0].values.map(({ name }) => name)
          .join(),
      ],
      stdout,
    ).toEqual([0, "raw,two,ids,net.scores,net.best,rows.0,rows.1,total"]);
  });

  test("options that do not go with the file are refused", async () => {
    expectRefusal(await samebit(`verify ${GIVEN} --dtype f16`), /--dtype is for workloads/);
    expectRefusal(await samebit("verify job.yaml --input ids.npy"), /are for a model/);
    expectRefusal(await samebit("run scorer.onnx"), /is a model/);
  });
});
