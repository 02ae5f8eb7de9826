import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env, pipeline } from "@huggingface/transformers";
import { available, CHROMIUM_ARGUMENTS, findProgram } from "@samebit/drivers";
import { modelFolder, modelsAvailable, SENTENCES, serveHub } from "@samebit/models";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { samebit } from "../dist/transformers.js";

env.allowRemoteModels = false;

const executablePath = findProgram("chromium");

test.runIf(available("Chromium", executablePath, "install chromium") && modelsAvailable())(
  "a pipeline in Chromium gives the bits that it gives in Node",
  async () => {
    const outDir = mkdtempSync(join(tmpdir(), "samebit-transformers-"));
    onTestFinished(() => rmSync(outDir, { recursive: true }));
    const settings = { root: join(import.meta.dirname, "page"), build: { outDir }, logLevel: "error" };
    await build(settings);
    const [server, hub] = [
      await preview({ ...settings, preview: { host: "127.0.0.1", port: 0 } }),
      await serveHub(),
    ];
    onTestFinished(() => (hub.close(), server.close()));
    const browser = await chromium.launch({ executablePath, args: CHROMIUM_ARGUMENTS });
    onTestFinished(() => browser.close());

    const sentences = SENTENCES.slice(0, 3);
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    const found = await page.evaluate((given) => globalThis.embed(given), [hub.url, sentences]);

    const options = { dtype: "fp32", session_options: samebit() };
    const extractor = await pipeline("feature-extraction", modelFolder("minilm"), options);
    onTestFinished(() => extractor.dispose());
    expect(found).toEqual((await extractor(sentences, { pooling: "mean", normalize: true })).tolist());
  },
);
