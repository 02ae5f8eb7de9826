import { env, pipeline } from "@huggingface/transformers";
import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { modelFolder, modelPath, modelsAvailable, sentenceInputs, SENTENCES } from "@samebit/models";
import { loadModel } from "@samebit/onnx";
import { afterAll, describe, expect, test } from "vitest";
import { samebit } from "../dist/transformers.js";

env.allowRemoteModels = false;

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const sentences = SENTENCES.slice(0, 3);
const extractor = (options) =>
  pipeline("feature-extraction", modelFolder("minilm"), { dtype: "fp32", ...options });
const bitsOf = (values) =>
  Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("base64");

describe.runIf(modelsAvailable())("a feature-extraction pipeline", () => {
  test("has the bits of loadModel, where onnxruntime's is only close", async () => {
    using model = await loadModel(runtime, modelPath("minilm"));
    using hidden = (await model.run(sentenceInputs(sentences))).last_hidden_state;
    const expected = await hidden.read();

    const [ours, theirs] = [await extractor({ session_options: samebit() }), await extractor()];
    const [found, usual] = [(await ours(sentences)).data, (await theirs(sentences)).data];
    expect(bitsOf(found) === bitsOf(expected)).toBe(true);
    expect(bitsOf(usual) === bitsOf(expected)).toBe(false);
    expect(usual.every((value, at) => Math.abs(value - found[at]) < 1e-4)).toBe(true);
    await Promise.all([ours.dispose(), theirs.dispose()]);
  });

  test("runs on the program's runtime, gives a sentence one embedding in any batch, and frees it all", async () => {
    const embed = await extractor({ session_options: samebit({ runtime }) });
    const before = runtime.statistics();
    expect(before.usedBytes).toBeGreaterThan(80e6);
    const options = { pooling: "mean", normalize: true };
    const batch = (await embed(sentences, options)).tolist();
    for (const [at, sentence] of sentences.entries())
      expect((await embed(sentence, options)).tolist()).toEqual([batch[at]]);
    expect(runtime.statistics().launchesSubmitted).toBeGreaterThan(before.launchesSubmitted);
    await embed.dispose();
    expect(runtime.statistics().usedBytes).toBe(0);
  });
});
