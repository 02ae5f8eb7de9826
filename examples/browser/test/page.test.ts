import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cpu } from "@samebit/cpu-reference";
import { available, CHROMIUM_ARGUMENTS, findProgram, isLong } from "@samebit/drivers";
import { SAMPLE_DIGEST } from "@samebit/examples/sentence-search";
import { modelFolder, modelsAvailable, serveHub } from "@samebit/models";
import { chromium } from "playwright-core";
import { build, createLogger, preview } from "vite";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { compute } from "../compute.js";

const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

const outDir = mkdtempSync(join(tmpdir(), "samebit-page-"));
afterAll(() => rmSync(outDir, { recursive: true }));

const warnings = [];
const note = (message) => warnings.push(message);
const customLogger = { ...createLogger("silent"), warn: note, warnOnce: note };
const settings = {
  root: join(import.meta.dirname, ".."),
  build: { outDir, emptyOutDir: true },
  customLogger,
};
await build({ ...settings, logLevel: "warn" });

test("the bundle builds with no warning, and holds nothing of Dawn", () => {
  const scripts = readdirSync(join(outDir, "assets")).map((name) =>
    readFileSync(join(outDir, "assets", name)),
  );
  expect(warnings).toEqual([]);
  expect(scripts.some((script) => script.includes("navigator.gpu"))).toBe(true);
  expect(scripts.some((script) => /dawn\.node|enable-dawn-features|child_process/.test(script))).toBe(false);
});

const executablePath = findProgram("chromium");
const hasChromium = available("Chromium", executablePath, "install chromium");

/** Samebit says so where SwiftShader splits fma, or keeps it waiting. */
const ABOUT_SWIFTSHADER = /no fused multiply-add|webgpu:0: waiting over 2 s for its compiler/;

async function open(path, isolated) {
  const headers = isolated ? ISOLATION : {};
  const server = await preview({ ...settings, preview: { host: "127.0.0.1", port: 0, headers } });
  onTestFinished(() => server.close());
  const browser = await chromium.launch({ executablePath, args: CHROMIUM_ARGUMENTS });
  onTestFinished(() => browser.close());

  const page = await browser.newPage();
  const [errors, workers] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !ABOUT_SWIFTSHADER.test(message.text())) errors.push(message.text());
  });
  page.on("worker", (worker) => workers.push(worker));
  await page.goto(server.resolvedUrls.local[0] + path);
  return { page, errors, workers };
}

describe.runIf(hasChromium)("in Chromium", () => {
  test.for([false, true])("both backends give Node's digests (isolated: %s)", async (isolated) => {
    const { page, errors, workers } = await open("index.html", isolated);
    await page.getByText("Done:").waitFor({ timeout: 150_000 });

    const { digests } = await compute(cpu());
    const rows = await page.locator("tbody tr").all();
    expect(await Promise.all(rows.map((row) => row.locator("td").allTextContents()))).toEqual([
      ["webgpu", expect.stringMatching(/swiftshader/i), "unknown", ...digests],
      ["cpu", "WebAssembly SIMD", expect.any(String), ...digests],
    ]);
    expect(await page.getByRole("status").textContent()).toBe("Done: the digests are equal.");
    expect(await page.evaluate("crossOriginIsolated")).toBe(isolated);
    expect(workers.length > 0).toBe(isolated);
    expect(errors).toEqual([]);
  });
});

describe.runIf(hasChromium && modelsAvailable())("sentence search in Chromium", () => {
  async function expectNodesAnswer({ page, errors }, device) {
    const status = page.getByText(/^(Done|Failed):/);
    expect(await status.textContent({ timeout: 500_000 })).toBe("Done: the digest equals Node's.");
    expect(await page.locator("dd").allTextContents()).toEqual([device, SAMPLE_DIGEST, SAMPLE_DIGEST]);
    await page.getByLabel("Query").fill("Will I need an umbrella?");
    await page.getByRole("button", { name: "Search" }).click();
    await page.locator("li:first-child", { hasText: "Heavy rain" }).waitFor({ timeout: 150_000 });
    expect(errors).toEqual([]);
  }

  test("WebAssembly gives Node's digest, with the model from a hub", async () => {
    const hub = await serveHub();
    onTestFinished(hub.close);
    const opened = await open(`sentences.html?hub=${hub.url}`, false);
    await opened.page.getByRole("button", { name: "Download" }).click();
    await expectNodesAnswer(opened, "WebAssembly SIMD");
    expect(await opened.page.locator("progress").evaluate(({ position }) => position)).toBe(1);
  });

  test.runIf(isLong)("WebGPU does too, with the model from a folder", { timeout: 700_000 }, async () => {
    const opened = await open("sentences.html", false);
    await opened.page.getByLabel("Run on").selectOption("webgpu");
    await opened.page.getByLabel("choose its folder").setInputFiles(modelFolder("minilm"));
    await expectNodesAnswer(opened, expect.stringMatching(/swiftshader/i));
  });
});
