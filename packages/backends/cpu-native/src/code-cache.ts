// Keeps the code of large kernels on disk. The compiler is JavaScript, and a new process runs it before the engine has
// optimised it, so a product's kernel then takes tens of milliseconds.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { walk, type Kernel } from "@samebit/kernel/ir";
import type { PluginContext } from "@samebit/plugin-api";
import type { CompiledKernel } from "./compiled-kernel.js";

export type Code = Omit<CompiledKernel, "listing">;

/** A smaller kernel compiles about as soon as its file is read. */
const MIN_INSTRUCTIONS = 128;

/** A digest of this package's modules, the IR's and the cost model's, so that no other build's code is ever run. A bundle has none. */
function identifyCompiler(): string | undefined {
  try {
    const own = fileURLToPath(import.meta.url);
    if (basename(own, extname(own)) !== "code-cache") return undefined;
    const hash = createHash("sha256");
    // Node's own recursive listing looks up every entry, which takes longer than reading the files.
    const addFolder = (folder: string, extension: string): void => {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = `${folder}/${entry.name}`;
        if (entry.isDirectory()) addFolder(path, extension);
        else if (entry.name.endsWith(extension)) hash.update(`\0${entry.name}\0`).update(readFileSync(path));
      }
    };
    const require = createRequire(own);
    for (const module of [
      own,
      require.resolve("@samebit/kernel/ir"),
      require.resolve("@samebit/plugin-api"),
    ]) {
      addFolder(dirname(module), extname(module));
    }
    return hash.digest("hex");
  } catch {
    return undefined;
  }
}

/** Taken when the modules load, since the files may be replaced while the process runs. */
export const compiler = identifyCompiler();

/** `undefined` for a small kernel. The constants are apart, since JSON loses −0, the infinities and NaN. */
function fieldsOf(kernel: Kernel): Record<string, string> | undefined {
  let count = 0;
  const constants: (number | string)[] = [];
  walk(kernel.body, (instruction) => {
    count++;
    if (instruction.kind === "constant")
      constants.push(Object.is(instruction.value, -0) ? "-0" : instruction.value);
  });
  return count < MIN_INSTRUCTIONS
    ? undefined
    : { kernel: JSON.stringify(kernel), constants: constants.join() };
}

/** A line of JSON, and then the code. */
function encode({ code, scratchBytes, statistics }: Code): Uint8Array {
  return Buffer.concat([Buffer.from(`${JSON.stringify({ scratchBytes, statistics })}\n`), code]);
}

function decode(bytes: Uint8Array): Code {
  const end = bytes.indexOf(0x0a);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))) as Omit<Code, "code">;
  return { ...header, code: bytes.subarray(end + 1) };
}

/** `target` names the instructions that `translate` uses. */
export function cachedCode(
  cache: PluginContext["cache"],
  kernel: Kernel,
  target: string,
  translate: () => Code,
): Code | Promise<Code> {
  if (compiler === undefined) return translate();
  const fields = fieldsOf(kernel);
  if (!fields) return translate();
  return cache.getOrBuild<Code>(
    { kind: "native", fields: { ...fields, compiler, target }, machineLocal: true, label: kernel.name },
    {
      build() {
        const value = translate();
        return Promise.resolve({ value, bytes: encode(value) });
      },
      load: (bytes) => Promise.resolve(decode(bytes)),
    },
  );
}
