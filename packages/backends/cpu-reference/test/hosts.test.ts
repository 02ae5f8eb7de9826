import { available, findProgram } from "@samebit/drivers";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { operandsOf, oracle, problemOf } from "./products.js";

const problem = problemOf(50, 60, 600);
const operands = operandsOf(problem);
const input = [problem, operands.map((values) => [...values])];
const c = [...oracle(problem, operands)];

const program = resolve("test/program.js");
const folder = mkdtempSync(join(tmpdir(), "samebit-cpu-"));
afterAll(() => rmSync(folder, { recursive: true }));

describe("in Node, a program that never closes its device ends by itself", () => {
  const job = join(folder, "job.mjs");
  writeFileSync(
    job,
    `import { parentPort } from "node:worker_threads";
    import { multiply } from ${JSON.stringify(pathToFileURL(program))};
    parentPort?.postMessage("starting");
    export const result = await multiply(...${JSON.stringify(input)});
    parentPort?.postMessage(result);`,
  );
  const inMain = `const { result } = await import(${JSON.stringify(pathToFileURL(job))});`;
  const inWorkers = `import { Worker } from "node:worker_threads";
    const start = () => new Worker(${JSON.stringify(job)}, { execArgv: [] });
    const run = () => new Promise((done) => {
      let last;
      start().on("message", (message) => (last = message)).on("exit", () => done(last));
    });`;

  async function resultOf(code, flags = []) {
    const options = [
      ...flags,
      "--input-type=module",
      "--eval",
      `${code}; console.log(JSON.stringify(result));`,
    ];
    const { stdout } = await promisify(execFile)(process.execPath, options, {
      timeout: 60_000,
      maxBuffer: 2 ** 24,
    });
    return JSON.parse(stdout);
  }

  test("under --input-type=module --eval", async () => {
    expect(await resultOf(inMain)).toEqual({ c, threaded: true });
  });

  test("in worker threads, one after another and four at once", async () => {
    const code = "const result = [await run(), await run(), ...(await Promise.all([1, 2, 3, 4].map(run)))]";
    expect(await resultOf(inWorkers + code)).toEqual(Array(6).fill({ c, threaded: true }));
  });

  test("after worker threads were terminated at work", async () => {
    const code = `for (const delay of [0, 20, 40, 80]) {
        const worker = start().once("message", () => setTimeout(() => worker.terminate(), delay));
        await new Promise((done) => worker.on("exit", done));
      }
      const result = await run()`;
    expect(await resultOf(inWorkers + code)).toEqual({ c, threaded: true });
  });

  test("with no WebAssembly, saying why", async () => {
    expect(await resultOf(inMain, ["--jitless"])).toMatchObject({
      available: false,
      reason: expect.stringContaining("WebAssembly"),
    });
  });

  test.runIf(process.arch === "x64")("where the processor's multiply-add rounds twice", async () => {
    expect(await resultOf(inMain, ["--no-enable-fma3"])).toEqual({ c, threaded: true });
  });
});

const executablePath = findProgram("chromium");

describe.runIf(available("Chromium", executablePath, "install the chromium package"))(
  "bundled by Vite",
  () => {
    const project = { root: folder, configFile: false, logLevel: "silent" };
    let browser;

    beforeAll(async () => {
      writeFileSync(join(folder, "index.html"), '<script type="module" src="/main.js"></script>');
      writeFileSync(
        join(folder, "main.js"),
        `import { multiply } from ${JSON.stringify(program)}; self.multiply = multiply;`,
      );
      await build(project);
      browser = await chromium.launch({ executablePath });
    });
    afterAll(() => browser?.close());

    test.each([false, true])("it runs in a page, with threads if that is isolated: %s", async (isolated) => {
      const headers = isolated
        ? { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" }
        : {};
      const server = await preview({ ...project, preview: { host: "127.0.0.1", port: 0, headers } });
      onTestFinished(() => server.close());
      const page = await browser.newPage();
      await page.goto(server.resolvedUrls.local[0]);
      const result = await page.evaluate((text) => self.multiply(...JSON.parse(text)), JSON.stringify(input));
      expect(result).toEqual({ c, threaded: isolated });
    });
  },
);
