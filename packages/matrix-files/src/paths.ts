// A path's extension chooses the format, and `#name` chooses a tensor in a file that holds several.

import { quote, Refusal } from "./errors.js";

export interface Location {
  readonly file: string;
  readonly tensor: string | undefined;
}

/** The name of a matrix that was given none. */
export const DEFAULT_NAME = "matrix";

/** Only a container's extension makes `#` special, so other files may have one in their names. */
export function locate(path: string): Location {
  if (path.includes("\0")) throw new Refusal("a path cannot hold a NUL character");
  const [, file = path, tensor] =
    /^(.*?\.(?:npz|safetensors|safetensors\.index\.json))#(.*)$/is.exec(path) ?? [];
  return { file, tensor };
}

export function hasExtension(file: string, extension: string): boolean {
  return file.toLowerCase().endsWith(extension);
}

export function byExtension<T>(file: string, formats: Record<string, T>, problem: string): T {
  const match = Object.entries(formats).find(([extension]) => hasExtension(file, extension));
  if (match) return match[1];
  throw new Refusal(`${problem}; use one of ${Object.keys(formats).join(", ")}`);
}

const MAX_LISTED_NAMES = 20;

export function listNames(names: readonly string[]): string {
  const listed = names.slice(0, MAX_LISTED_NAMES).map(quote).join(", ");
  return names.length > MAX_LISTED_NAMES ? `${listed} and ${names.length - MAX_LISTED_NAMES} more` : listed;
}

export function findTensor<T>(tensors: ReadonlyMap<string, T>, name: string): T {
  const tensor = tensors.get(name);
  if (tensor !== undefined) return tensor;
  const names = [...tensors.keys()];
  if (names.length === 0) throw new Refusal("the file holds no tensors");
  const similar = names.filter((other) => other.toLowerCase().includes(name.toLowerCase()));
  const hint = similar.length > 0 ? `similar names are ${listNames(similar)}` : `it has ${listNames(names)}`;
  throw new Refusal(`the file has no tensor named ${quote(name)}; ${hint}`);
}
