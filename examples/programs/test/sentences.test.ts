import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { modelsAvailable, serveHub } from "@samebit/models";
import { expect, onTestFinished, test } from "vitest";
import { SAMPLE_DIGEST } from "../dist/sentence-search.js";

const env = { ...process.env, SAMEBIT_DISABLE_BACKENDS: "vulkan,opencl,webgpu" };
const run = (...given) => promisify(execFile)(process.execPath, ["dist/sentences.js", ...given], { env });

test.runIf(modelsAvailable())(
  "sentence search downloads once, and has one digest at any size of batch",
  async () => {
    const [hub, folder] = [await serveHub(), mkdtempSync(join(tmpdir(), "samebit-minilm-"))];
    onTestFinished(() => (hub.close(), rmSync(folder, { recursive: true })));
    const place = ["--hub", hub.url, "--folder", folder];

    const first = await run(...place);
    expect(first.stderr).toContain("91 of 91 MB");
    expect(first.stdout.split("\n").slice(1, 5)).toEqual([
      `digest  ${SAMPLE_DIGEST}`,
      "query   How do I make bread rise?",
      "0.568   Let the loaf cool before you slice it.",
      "0.559   Yeast turns sugar into the gas that lifts dough.",
    ]);

    const second = await run("Will I need an umbrella?", "--batch", "3", ...place);
    expect(second.stderr).not.toContain("MB");
    expect(second.stdout).toContain(SAMPLE_DIGEST);
    expect(second.stdout.split("\n")[3]).toContain("Heavy rain");
  },
);
