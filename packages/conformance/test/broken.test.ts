// Backends that are wrong on purpose. Each is the CPU backend with one fault added.

import { cpu } from "@samebit/cpu-reference";
import { rewrite } from "@samebit/kernel/internal";
import { describe, expect, test } from "vitest";
import { ownProduct } from "../../backends/cpu-reference/test/own-product.js";
import { runConformance } from "../src/index.js";
import { altered } from "./altered.js";
import { fuzzAgainstInterpreter } from "./kit.js";

async function failures(plugin, only, options = {}) {
  const report = await runConformance(plugin, { only, log() {}, ...options });
  const failed = report.results.filter(({ outcome }) => outcome === "failed");
  expect(report.conforms).toBe(failed.length === 0);
  return Object.fromEntries(failed.map(({ name, detail }) => [name, detail]));
}

const miscompiling = (visit) =>
  altered(cpu(), (device) => ({
    compile: (kernel, options) =>
      device.compile(
        rewrite(kernel, () => visit),
        options,
      ),
  }));

const splittingFma = (fewestLanes) =>
  miscompiling((step, rewriter) => {
    if (step.operation !== "fma" || step.result.type.lanes < fewestLanes) return undefined;
    const [a, b, c] = step.operands.map((operand) => rewriter.expr(operand));
    return a.mul(b).add(c);
  });

describe("a backend that splits fma", () => {
  test("everywhere is found by the probe and mended, and the report says so", async () => {
    const report = await runConformance(splittingFma(1), { only: /^ir\/fma/, log() {} });
    expect(report.conforms).toBe(true);
    expect(report.notes).toEqual([expect.stringContaining("no fused multiply-add for f32 or f64")]);
  });

  test("only in vectors slips past the probe, and fails the kit", async () => {
    const failed = await failures(splittingFma(2), /^ir\/fma f32|^golden\/exp f32/);
    expect(Object.keys(failed)).toEqual(["ir/fma f32, 4 lanes", "ir/fma f32, 16 lanes", "golden/exp f32"]);
    expect(failed["ir/fma f32, 4 lanes"]).toMatch(/^fma\(.*\) gave .*, not /);
  });
});

test("a backend that reorders submissions fails", async () => {
  const reordering = altered(cpu(), (device) => {
    const held = [];
    const flush = () =>
      held
        .splice(0)
        .reverse()
        .forEach((start) => start());
    const after =
      (name) =>
      (...args) => (flush(), device[name](...args));
    return {
      ...Object.fromEntries(["write", "read", "free", "close"].map((name) => [name, after(name)])),
      submit: (launches) =>
        new Promise((resolve) => {
          held.push(() => resolve(device.submit(launches)));
          queueMicrotask(flush);
        }),
    };
  });
  expect(Object.keys(await failures(reordering, /^contract\//))).toContain(
    "contract/submissions run in order while nobody waits",
  );
});

test("a registered product passes, unless it drops its last term", async () => {
  const dropping = (terms) =>
    altered(cpu(), (device) => {
      const { registered, submit } = ownProduct(device);
      const compile = (problem, epilogue) =>
        registered[0].compile({ ...problem, k: problem.k - terms }, epilogue);
      return { submit, registered: [{ ...registered[0], compile }] };
    });
  const name = "contract/the registered kernel loops multiplies f32";
  expect(await failures(dropping(0), /registered kernel/)).toEqual({});
  expect(Object.keys(await failures(dropping(1), /multiplies f32/))).toEqual([name]);
});

test("a backend that writes past a buffer fails, though every result is right", async () => {
  const overrunning = altered(cpu(), (device) => ({
    submit(launches) {
      const done = device.submit(launches);
      const { buffer, offsetBytes, sizeBytes } = launches[0].buffers.at(-1);
      device.write(buffer, offsetBytes + sizeBytes, new Uint8Array(4));
      return done;
    },
  }));
  expect(await failures(overrunning, /^ir\/ids/)).toEqual({
    "contract/opens": expect.stringContaining("a guard zone was written"),
    "ir/ids along three axes": "a guard zone was written, at byte 2880 of a buffer of 2880 bytes",
  });
});

test("a backend that works on after close fails", async () => {
  const lingering = altered(cpu({ checking: true }), () => ({ close: async () => {} }));
  expect(Object.values(await failures(lingering, /close/))).toEqual(["allocate succeeded after close"]);
});

test("a backend that never answers fails at the time limit", async () => {
  const silent = altered(cpu(), (device) => ({
    compile: (kernel, options) =>
      kernel.name === "ids" ? new Promise(() => {}) : device.compile(kernel, options),
  }));
  expect(await failures(silent, /^ir\/ids/, { timeoutMs: 5000 })).toEqual({
    "ir/ids along three axes": "it did not settle in 5000 ms",
  });
});

test("a plugin that cannot be opened is a failure, not an exception", async () => {
  expect(await failures({ ...cpu(), contractVersion: 0 })).toEqual({
    "contract/opens": expect.stringContaining("contract version 0"),
  });
});

test("the fuzzer finds a backend that ignores break, and shows the body alone", async () => {
  const { findings } = await fuzzAgainstInterpreter(
    miscompiling(({ kind }) => kind === "break" || undefined),
    40,
  );
  expect(findings[0].alone).toContain("break");
});
