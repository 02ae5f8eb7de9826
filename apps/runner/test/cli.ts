// Runs the built command as a user would, in a folder that is removed when the test file ends.

import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { available } from "@samebit/drivers";
import { afterAll, expect, vi } from "vitest";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const bin = here("../bin/samebit.js");
export const folder = mkdtempSync(join(tmpdir(), "samebit-runner-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export function write(name, contents) {
  writeFileSync(join(folder, name), contents);
  return name;
}

export const read = (name) => readFileSync(join(folder, name), "utf8");

export function start(program, args, { env = {}, cwd = folder } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = new Promise((resolve) =>
    child.on("close", (status, signal) => resolve({ ...output, status, signal })),
  );
  return { child, output, ended };
}

/** Gives `{ status, signal, stdout, stderr }`. A string of arguments is split at its spaces. */
export function samebit(args, options) {
  return start(process.execPath, [bin, ...(typeof args === "string" ? args.split(" ") : args)], options)
    .ended;
}

/**
 * As `samebit`, without the half second that a new process takes to load. Devices that the command isolates still get
 * their own. It does not suit a test of the environment, of signals or pipes, or one that loads a driver here.
 */
export async function inProcess(args, folderOfCode = "../dist") {
  const [{ runCommandLine }, { exitCodes }] = await Promise.all([
    import(`${folderOfCode}/program.js`),
    import(`${folderOfCode}/failure.js`),
  ]);
  const output = { stdout: "", stderr: "" };
  const spies = Object.keys(output).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text, done) => {
      output[name] += text;
      done?.();
      return true;
    }),
  );
  const home = process.cwd();
  process.chdir(folder);
  try {
    const ending = await runCommandLine(typeof args === "string" ? args.split(" ") : args);
    return { ...output, status: exitCodes[ending] };
  } finally {
    process.chdir(home);
    for (const spy of spies) spy.mockRestore();
  }
}

/** One line on stderr, nothing on stdout, and the given status. */
export function expectRefusal({ status, stdout, stderr }, message, expected = 1) {
  expect(stderr).toMatch(message);
  expect({ status, stdout, lines: stderr.trimEnd().split("\n").length }).toEqual({
    status: expected,
    stdout: "",
    lines: 1,
  });
}

/** The backends' reports from `samebit devices`. An absent one fails under CI. */
export async function presentBackends(run = inProcess) {
  const { backends } = JSON.parse((await run("devices --json")).stdout);
  return backends.filter(({ backend, devices, absent, failure }) =>
    available(`${backend} in the runner's tests`, devices.length > 0, (absent ?? failure)?.reason),
  );
}
