// Imports a user's program, with the copy of the library that its tensors will belong to.

import { spawnSync } from "node:child_process";
import { register } from "node:module";
import { fileURLToPath } from "node:url";
import * as ownCore from "@samebit/core";
import { resolve } from "import-meta-resolve";
import { describeFailure, Failure, messageOf } from "../failure.js";

export interface ProgramFile {
  /** As the user gave it. */
  readonly path: string;
  /** Behind any links, as Node imports it. */
  readonly url: string;
}

export interface Program {
  readonly core: Pick<typeof ownCore, "createRuntime" | "digest">;
  readonly main: (runtime: ownCore.Runtime) => unknown;
}

/** One copy of core refuses another's tensors, so the runtime must come from the copy that the program imports. */
async function coreOf({ url }: ProgramFile): Promise<Program["core"]> {
  let found: string;
  try {
    found = resolve("@samebit/core", url);
  } catch {
    register("./resolve-hook.js", import.meta.url);
    return ownCore;
  }
  return (await import(found)) as Program["core"];
}

/** The program's innermost line in an error's stack, as `:line`. */
function lineIn({ url }: ProgramFile, stack: string): string {
  for (const frame of stack.split("\n")) {
    const place = [url, fileURLToPath(url)].map((name) => frame.split(`${name}:`)[1]).find(Boolean);
    const line = Number.parseInt(place ?? "");
    if (line > 0) return `: line ${line}`;
  }
  return "";
}

/** Whatever a program throws is its own mistake, unless the library lays it to a device. */
export function blameProgram(file: ProgramFile, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const known = describeFailure(error);
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const name = known || !(error instanceof Error) || error.name === "Error" ? "" : `${error.name}: `;
  return new Failure(`${file.path}${lineIn(file, stack)}: ${name}${messageOf(error)}`, known?.kind);
}

export async function loadProgram(file: ProgramFile): Promise<Program> {
  try {
    const core = await coreOf(file);
    const { default: main } = (await import(file.url)) as { default?: unknown };
    if (typeof main === "function") return { core, main: main as Program["main"] };
  } catch (error) {
    // An import's syntax error has no place, where Node's own check prints one.
    if (error instanceof SyntaxError && lineIn(file, error.stack ?? "") === "")
      error.stack = String(spawnSync(process.execPath, ["--check", fileURLToPath(file.url)]).stderr);
    throw blameProgram(file, error);
  }
  throw new Failure(
    `${file.path}: its default export must be a function, as in export default (runtime) => ({ y: eye(runtime, 3) })`,
  );
}
