// Packs the published packages, and installs the tarballs into empty projects outside the checkout.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { published, readJson, root, shortName } from "../packages.js";
import { pnpm, run } from "./run.js";

export const scratch = mkdtempSync(join(tmpdir(), "samebit-install-"));

export const tarball = (name) => join(scratch, `samebit-${shortName(name)}.tgz`);

function checkDependencies({ name, folder }) {
  // The overrides below name only published packages, so any other would be sought in a registry.
  const { dependencies, optionalDependencies, peerDependencies } = readJson(join(folder, "package.json"));
  for (const needed of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })) {
    const found = !needed.startsWith("@samebit/") || published.some((other) => other.name === needed);
    assert(found, `${name} depends on ${needed}, which is not published`);
  }
}

/** One pnpm packs them all, since starting it is most of the cost. */
export async function packAll() {
  published.forEach(checkDependencies);
  const filters = published.map(({ name }) => `--filter=${name}`);
  await run([...pnpm, ...filters, "pack", "--out", join(scratch, "%s.tgz")], root);
}

export function emptyFolder(label) {
  const folder = join(scratch, label);
  mkdirSync(folder);
  return folder;
}

const installers = {
  npm: ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"],
  // Without hoisting, a package reaches only the dependencies that it declares.
  pnpm: [...pnpm, "install", "--prefer-offline", "--config.hoist=false"],
};

export const packageManagers = Object.keys(installers);

/** Gives the folder of a new project that depends on the named packages and nothing else. */
export async function install(manager, label, names, { options = [], env } = {}) {
  const folder = emptyFolder(`${manager}-${label}`);
  const specifiers = (list) => Object.fromEntries(list.map((name) => [name, `file:${tarball(name)}`]));
  const overrides = specifiers(published.map(({ name }) => name));
  const manifest = { type: "module", dependencies: specifiers(names), overrides, pnpm: { overrides } };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  await run([...installers[manager], ...options], folder, env);
  return folder;
}

/** Everything that npm put in a project, as its lock file describes it. */
export const installedByNpm = (folder) =>
  Object.entries(readJson(join(folder, "package-lock.json")).packages)
    .filter(([path]) => path !== "")
    .map(([path, entry]) => ({ ...entry, name: path.split("node_modules/").at(-1) }));
