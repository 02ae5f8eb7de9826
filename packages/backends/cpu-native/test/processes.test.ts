import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { hasDevice, onLinux } from "./devices.js";

const program = fileURLToPath(new URL("program.js", import.meta.url));

/** The program must exit by itself, with status 0 and nothing on stderr. */
async function outputOf(scenario, { flags = [], wrapper = [] } = {}) {
  const [command, ...rest] = [...wrapper, process.execPath, ...flags, program, scenario];
  const { stdout, stderr } = await promisify(execFile)(command, rest, { timeout: 120_000 });
  expect(stderr.replace(/^Warning: disabling flag --expose_wasm.*\n/, "")).toBe("");
  return stdout.trim();
}

test.runIf(hasDevice).for([
  ["leaves its device open", "leave", "true"],
  ["does not await its work", "unawaited", "finished"],
  ["exits while a kernel runs", "exit", "running"],
  ["drops many devices, and never collects,", "pileUp", "true"],
  ["times out, and does not close", "timeout", "timeout"],
])("a program that %s ends cleanly", async ([, scenario, expected]) => {
  expect(await outputOf(scenario)).toBe(expected);
});

test.runIf(onLinux)("workers that end, exit or are terminated at work leave nothing behind", async () => {
  expect(await outputOf("workers")).toBe("no leak");
});

test.runIf(onLinux)("a device that is dropped gives everything back", async () => {
  expect(await outputOf("dropped", { flags: ["--expose-gc"] })).toBe("no leak");
});

// V8's own compiler has such pages.
test.runIf(onLinux)("no page of the process is both writable and executable", async () => {
  expect(await outputOf("pages", { flags: ["--jitless"] })).toBe("true, true, null");
});

test.runIf(onLinux)("where the system forbids executable pages, the probe says so", async () => {
  expect(await outputOf("forbidden", { flags: ["--jitless"] })).toMatch(
    /does not let this process run generated code: mprotect failed with EPERM; .*cpu backend/,
  );
});

test.runIf(hasDevice)("where koffi cannot load, the probe says so", async () => {
  expect(await outputOf("probe", { flags: ["--no-addons"] })).toMatch(/^koffi.* did not load.*; install/s);
});

test.runIf(onLinux)("threads follow the process's affinity", async () => {
  const [, core] = /Cpus_allowed_list:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"));
  expect(await outputOf("probe", { wrapper: ["taskset", "-c", core] })).toBe("1");
});
