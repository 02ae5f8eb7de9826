// NumPy, SciPy and PyTorch, as oracles for tests. One Python process serves a whole test file.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { available, python } from "@samebit/drivers";

/** Tests that need the oracle run only where this holds. */
export const hasOracle = available("NumPy, SciPy and PyTorch", python() !== undefined, "run pnpm drivers");

const waiting = [];
let server;

function start() {
  const child = spawn(python(), [`${import.meta.dirname}/serve.py`], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { OMP_NUM_THREADS: "1" },
  });
  createInterface(child.stdout).on("line", (line) => waiting.shift()(JSON.parse(line)));
  child.on("exit", (code) => {
    for (const answer of waiting.splice(0)) answer({ error: `Python exited with ${code}` });
  });
  // It ends with this process, when its input closes.
  for (const handle of [child, child.stdin, child.stdout]) handle.unref();
  return child;
}

async function encode(value) {
  if (typeof value === "number" && (!Number.isFinite(value) || Object.is(value, -0)))
    return { $float: Object.is(value, -0) ? "-0" : String(value) };
  if (typeof value !== "object" || value === null) return value ?? null;
  if (Array.isArray(value)) return Promise.all(value.map(encode));
  if (typeof value.read === "function") {
    const { buffer } = Float64Array.from(await value.read());
    return { $array: Buffer.from(buffer).toString("base64"), dtype: value.dtype, shape: value.shape };
  }
  const entries = Object.entries(value).map(async ([key, item]) => [key, await encode(item)]);
  return Object.fromEntries(await Promise.all(entries));
}

function decode(value) {
  if (Array.isArray(value)) return value.map(decode);
  const { buffer } = Uint8Array.from(Buffer.from(value.$array, "base64"));
  return { dtype: value.dtype, shape: value.shape, values: Array.from(new Float64Array(buffer)) };
}

/**
 * Runs Python, and gives the value of its last line as `{ dtype, shape, values }`, with NumPy's name for the type.
 * A tuple or a list gives an array of those.
 *
 * The code sees `variables`, in which a tensor is a NumPy array of its type (f32 for bf16) and `undefined` is `None`.
 * It also sees `np`, `scipy`, `torch` and `F` (`torch.nn.functional`), `wide(x)` for an array in f64, and `t(x)` for a
 * PyTorch tensor with its floats in f64.
 */
export async function oracle(code, variables = {}) {
  const request = JSON.stringify({ code, variables: await encode(variables) });
  server ??= start();
  const answered = new Promise((resolve) => waiting.push(resolve));
  server.stdout.ref();
  server.stdin.write(`${request}\n`);
  const { value, error } = await answered;
  if (waiting.length === 0) server.stdout.unref();
  if (error) throw new Error(`${code}\n${error}`);
  return decode(value);
}
