import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cpu } from "@samebit/cpu-reference";
import { available, findProgram } from "@samebit/drivers";
import { chromium } from "playwright-core";
import { build, createLogger, preview } from "vite";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { compute } from "../compute.js";

const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};
const ARGUMENTS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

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

describe.runIf(available("Chromium", executablePath, "install chromium"))("in Chromium", () => {
  test.for([false, true])("both backends give Node's digests (isolated: %s)", async (isolated) => {
    const headers = isolated ? ISOLATION : {};
    const server = await preview({ ...settings, preview: { host: "127.0.0.1", port: 0, headers } });
    onTestFinished(() => server.close());
    const browser = await chromium.launch({ executablePath, args: ARGUMENTS });
    onTestFinished(() => browser.close());

    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    const workers = [];
    page.on("worker", (worker) => workers.push(worker));
    await page.goto(server.resolvedUrls.local[0]);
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
    // Samebit says so where SwiftShader splits fma, or keeps it waiting.
    const aboutSwiftShader = /no fused multiply-add|webgpu:0: waiting over 2 s for its compiler/;
    expect(errors.filter((text) => !aboutSwiftShader.test(text))).toEqual([]);
  });
});
