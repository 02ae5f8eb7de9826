// The packages that are published, and the entry points of each.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const root = join(import.meta.dirname, "../..");

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

export const published = ["apps", "packages", "packages/backends"]
  .flatMap((parent) => readdirSync(join(root, parent)).map((name) => `${parent}/${name}/package.json`))
  .filter((file) => existsSync(join(root, file)))
  .sort()
  .map((file) => ({ folder: join(root, dirname(file)), manifest: readJson(join(root, file)) }))
  .filter(({ manifest }) => !manifest.private)
  .map(({ folder, manifest }) => ({
    name: manifest.name,
    folder,
    entries: Object.entries(manifest.exports)
      .filter(([, target]) => target.types)
      .map(([subpath, { types }]) => ({ specifier: manifest.name + subpath.slice(1), types })),
  }));

/** `@samebit/kernel/ir` as `kernel-ir`, for the names of files and folders. */
export const shortName = (specifier) => specifier.replace("@samebit/", "").replaceAll("/", "-");
