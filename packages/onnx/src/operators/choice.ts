import { damaged, quoted } from "../errors.js";
import type { Node } from "../format/graph.js";
import type { Call } from "./call.js";

/** What a text attribute stands for. One that is not listed makes the file invalid. */
export function choice<T>(
  { attributes }: Call | Node,
  name: string,
  otherwise: string,
  meanings: Readonly<Record<string, T>>,
): T {
  const text = attributes.text(name, otherwise);
  if (Object.hasOwn(meanings, text)) return meanings[text] as T;
  throw damaged(`${name} must be one of ${Object.keys(meanings).join(", ")}, not ${quoted(text)}`);
}

/** As an operator's `refuse`: reads its attributes at load, so that a bad one is found before any run. */
export const reading =
  (read: (node: Node) => unknown) =>
  (node: Node): undefined =>
    void read(node);
