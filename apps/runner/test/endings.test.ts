// A reader that leaves, and a signal, at each moment that matters.

import { closeSync, existsSync, mkdirSync, openSync, readdirSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isLong } from "@samebit/drivers";
import { describe, expect, test, vi } from "vitest";
import { bin, folder, read, start, write } from "./cli.js";
import { faultyPlugin, ONLY_CPU } from "./plugins.js";

write("job.yaml", "{ version: 1, steps: [{ name: y, op: eye, args: [3] }] }");
write("a.csv", "x,y\n1,2\n3,4\n");
write("long.csv", "0.5\n".repeat(400));

const wrong = faultyPlugin(
  "wrong",
  `(device) => ({
  async read(buffer, offset, into) {
    await device.read(buffer, offset, into);
    if (into.length === 36) into[0] ^= 1;
    console.log("a driver's chatter");
  },
})`,
);

/** These also write to stderr: a device's own process does, and the command itself. */
const NOISY = [
  [`verify job.yaml --plugin ${wrong} --device cpu --device wrong --report`, "report.html", 2],
  ["matmul a.csv a.csv --device none", undefined, 4],
];
const COMMANDS = [
  ...NOISY,
  ["verify job.yaml --device cpu --save", "manifest.json", 0],
  ["run job.yaml --device cpu --device none --json --report", "report.csv", 4],
  ["matmul a.csv a.csv --device cpu --out", "product.npy", 0],
  ["matmul long.csv long.csv --transpose-b --device cpu", undefined, 0],
  ["--help", undefined, 0],
];

describe.each([
  [["stdout"], isLong ? COMMANDS : COMMANDS.slice(2)],
  [["stdout", "stderr"], isLong ? COMMANDS : NOISY],
  ...(isLong ? [[["stderr"], COMMANDS]] : []),
])("with no reader on %j", (closed, commands) => {
  const file = (name) => `${closed.join("-")}-${name}`;

  test.each(commands)("%s keeps its status and its file", async (command, name, status) => {
    const args = [...command.split(" "), ...(name ? [file(name)] : [])];
    const { child, ended } = start(process.execPath, [bin, ...args], { env: ONLY_CPU });
    for (const stream of closed) child[stream].destroy();
    const result = await ended;
    expect(result.stderr).not.toMatch("EPIPE");
    expect([result.status, !name || existsSync(join(folder, file(name)))]).toEqual([status, true]);
  });
});

test.runIf(existsSync("/dev/full")).each([
  ["--device cpu --save full.json", "full.json", 1],
  [`--plugin ${wrong} --device cpu --device wrong --report full.csv`, "full.csv", 2],
])("a full stdout is a failure that hides no other, and loses no file: %s", (flags, name, expected) => {
  const full = openSync("/dev/full", "w");
  const { status, stderr } = spawnSync(process.execPath, [bin, "verify", "job.yaml", ...flags.split(" ")], {
    cwd: folder,
    stdio: ["ignore", full, "pipe"],
  });
  closeSync(full);
  expect(String(stderr).match(/samebit: stdout: .*ENOSPC/g)).toHaveLength(1);
  expect([status, existsSync(join(folder, name))]).toEqual([expected, true]);
});

/** Starts the command with `source` loaded first, in its children too, and waits for that to print its process's id. */
async function startUntilReached(source, command) {
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(source)}` };
  const started = start(process.execPath, [bin, ...command.split(" ")], { env });
  const pid = await vi.waitUntil(() => /reached (\d+)/.exec(started.output.stderr)?.[1], {
    timeout: 120_000,
  });
  return { ...started, pid: Number(pid) };
}

test.each(["SIGINT", "SIGTERM"])("%s stops a check that never returns to the event loop", async (signal) => {
  // Decoding the workload is the check's first step. Here it goes on until the signal has been sent.
  const stuck = `
    import { existsSync, writeSync } from "node:fs";
    const { decode } = TextDecoder.prototype;
    TextDecoder.prototype.decode = function (...given) {
      const text = decode.apply(this, given);
      if (!text.startsWith("{ version")) return text;
      writeSync(2, "reached " + process.pid);
      while (!existsSync("${signal}.sent"));
      process.exit(99);
    };`;
  const { child, ended } = await startUntilReached(stuck, "run job.yaml --check");
  child.kill(signal);
  write(`${signal}.sent`, "");
  expect(await ended).toMatchObject({ status: null, signal });
});

describe("a signal in the middle of a write leaves the old file, and no other", () => {
  /** The write waits until its process has been given `count` signals, each of which it announces. */
  const slowWrite = (signal, count) => `
    import { open } from "node:fs/promises";
    const handle = await open(process.execPath);
    const methods = Object.getPrototypeOf(handle);
    await handle.close();
    const { sync } = methods;
    const { emit } = process;
    let heard = 0;
    process.emit = function (name, ...rest) {
      if (name === "${signal}") console.error("heard", ++heard);
      return emit.call(this, name, ...rest);
    };
    methods.sync = async function () {
      console.error("reached", process.pid);
      while (heard < ${count}) await new Promise((done) => setTimeout(done, 10));
      return sync.call(this);
    };`;

  function prepare(name) {
    mkdirSync(join(folder, name));
    return write(`${name}/cpu.csv`, "kept");
  }
  const left = (name) => [readdirSync(join(folder, name)), read(`${name}/cpu.csv`)];

  test.each(["SIGHUP", "SIGINT", "SIGTERM", "SIGUSR2"])("%s, though it comes twice", async (signal) => {
    const { child, output, ended } = await startUntilReached(
      slowWrite(signal, 2),
      `run job.yaml --device cpu --out ${prepare(signal)}`,
    );
    child.kill(signal);
    await vi.waitUntil(() => output.stderr.includes("heard 1") || child.signalCode, { timeout: 120_000 });
    child.kill(signal);
    expect(await ended).toMatchObject({ signal });
    expect(left(signal)).toEqual([["cpu.csv"], "kept"]);
  });

  test("in a device's own process, when the command hangs up", async () => {
    prepare("child");
    const { child, ended, pid } = await startUntilReached(
      slowWrite("SIGTERM", 1),
      "run job.yaml --device cpu --device none --out child/${device}.csv",
    );
    child.kill("SIGHUP");
    expect(await ended).toMatchObject({ signal: "SIGHUP" });
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
    expect(left("child")).toEqual([["cpu.csv"], "kept"]);
  });
});
