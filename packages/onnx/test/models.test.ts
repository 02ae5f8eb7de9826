// Real models on real inputs. `scripts/write-digests.js` writes their digests.

import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { fileLabels, modelPath, modelsAvailable, sentenceInputs, SENTENCES } from "@samebit/models";
import { afterAll, describe, expect, test } from "vitest";
import { loadModel } from "../src/index.js";
import DIGESTS from "./model-digests.json";
import { openPeer } from "./peer.js";
import {
  compilesFor,
  digestOf,
  FILE_KINDS,
  FIRST_FRAME,
  modelResults,
  resultsOf,
  RUNS,
  SIZE_CLASSES,
} from "./real-models.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
const portable = await createRuntime({ backends: [cpu()] });
afterAll(() => Promise.all([runtime.close(), portable.close()]));

/**
 * The bound on a difference from onnxruntime, as a share of the largest result. Two orders of a sum of K terms differ by
 * about √K roundings of 2⁻²⁴. K is at most 4,608 here, which makes 68.
 */
const BOUND = 128 / 2 ** 24;

const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
const errorOf = (results, expected) =>
  largest(results.map((value, at) => value - expected[at])) / largest(expected);
const distance = (a, b) => Math.sqrt(a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0));
const argmax = (values) => values.reduce((best, value, at) => (value > values[best] ? at : best), 0);
const rowsOf = (values, count) =>
  Array.from({ length: count }, (_, at) =>
    values.subarray((at * values.length) / count, ((at + 1) * values.length) / count),
  );

/** Of three sentences, the first two say the same. The first token stands for each. */
function findsParaphrase(results) {
  const [cat, kitten, rates] = rowsOf(results, 3).map((row) => row.subarray(0, 384));
  expect(distance(cat, kitten)).toBeLessThan(0.87 * distance(cat, rates));
}

/** These show that the inputs are what the models were made for. */
const MEANINGS = {
  minilm: findsParaphrase,
  "minilm-int8": findsParaphrase,
  // ImageNet's "Egyptian cat".
  resnet18: (results) => expect(argmax(results)).toBe(285),
  magika: (results) =>
    expect(rowsOf(results, FILE_KINDS.length).map((row) => fileLabels()[argmax(row)])).toEqual(FILE_KINDS),
  silero: (results) =>
    expect(FIRST_FRAME + results.findIndex((speech) => speech > 0.5)).toBeOneOf([210, 211, 212]),
  // "The ferry leaves the harbour at dawn, and" is followed by "the".
  distilgpt2: (results) => expect(argmax(results.subarray(-50_257))).toBe(262),
};

describe.runIf(modelsAvailable())("real models", () => {
  test.each(Object.keys(RUNS))("%s has its digest, and frees all that it took", async (name) => {
    const runs = RUNS[name]();
    const model = await loadModel(runtime, modelPath(name));
    const results = await modelResults(model, runs);
    model.dispose();
    await runtime.finish();
    expect(runtime.statistics().usedBytes).toBe(0);
    MEANINGS[name](results);
    expect(await digestOf(results)).toBe(DIGESTS[name]);
  });

  test.each(Object.keys(RUNS).filter((name) => name !== "minilm-int8"))(
    "%s matches onnxruntime",
    async (name) => {
      await using peer = await openPeer(modelPath(name));
      const expected = await resultsOf(RUNS[name](), peer.run, ({ data }) => data);
      using model = await loadModel(runtime, modelPath(name));
      const results = await modelResults(model, RUNS[name]());
      expect(results.length).toBe(expected.length);
      expect(errorOf(results, expected)).toBeLessThan(BOUND);
    },
  );

  // Where a last bit takes an activation to the next of its 256 steps, later layers spread that until the two results
  // have unrelated quantisation errors. About one sentence in seven does so, also between two settings of onnxruntime.
  test("minilm-int8 matches onnxruntime for most sentences, and is as near to f32 for all", async () => {
    await using peer = await openPeer(modelPath("minilm-int8"));
    using bytes = await loadModel(runtime, modelPath("minilm-int8"));
    using floats = await loadModel(runtime, modelPath("minilm"));
    let matchCount = 0;
    for (const sentence of SENTENCES) {
      const runs = { steps: [sentenceInputs([sentence])], states: [], result: "last_hidden_state" };
      const expected = await resultsOf(runs, peer.run, ({ data }) => data);
      const [results, exact] = [await modelResults(bytes, runs), await modelResults(floats, runs)];
      if (errorOf(results, expected) < BOUND) matchCount++;
      expect(distance(results, exact)).toBeLessThan(1.25 * distance(expected, exact));
    }
    expect(matchCount).toBeGreaterThan(SENTENCES.length / 2);
  });

  test.each(Object.keys(RUNS))("%s has the same digest on cpu", async (name) => {
    using model = await loadModel(portable, modelPath(name));
    expect(await digestOf(await modelResults(model, RUNS[name]()))).toBe(DIGESTS[name]);
  });

  test("a sentence has the same bits alone, padded, and anywhere in a batch", async () => {
    using model = await loadModel(runtime, modelPath("minilm"));
    const embed = async (sentences, leastLength) => {
      const steps = [sentenceInputs(sentences, leastLength)];
      return rowsOf(
        await modelResults(model, { steps, states: [], result: "last_hidden_state" }),
        sentences.length,
      );
    };
    const sentences = ["Hello", ...SENTENCES.slice(0, 6)];
    const [batch, reversed] = [await embed(sentences), (await embed(sentences.toReversed())).reverse()];
    for (const [at, sentence] of sentences.entries()) {
      const [[alone], [padded]] = [
        await embed([sentence]),
        await embed([sentence], at === 1 ? 512 : 33 + at),
      ];
      for (const row of [padded, batch[at], reversed[at]])
        expect(await digestOf(row.subarray(0, alone.length))).toBe(await digestOf(alone));
    }
  });

  test("a new length or batch size compiles no kernel", async () => {
    using model = await loadModel(runtime, modelPath("minilm"));
    for (const size of SIZE_CLASSES) await compilesFor(runtime, model, ...size);
    for (const size of [
      [1, 6],
      [1, 16],
      [1, 47],
      [1, 128],
      [1, 351],
      [3, 8],
      [7, 19],
      [64, 5],
    ])
      expect(await compilesFor(runtime, model, ...size), size.join(" × ")).toBe(0);
  });

  test("only the int8 model says that its rows depend on the batch", async () => {
    using floats = await loadModel(runtime, modelPath("minilm"));
    using bytes = await loadModel(runtime, modelPath("minilm-int8"));
    expect(floats.batchDependentNodes).toEqual([]);
    expect([...new Set(bytes.batchDependentNodes.map(({ operator }) => operator))]).toEqual([
      "DynamicQuantizeLinear",
    ]);
  });
});
