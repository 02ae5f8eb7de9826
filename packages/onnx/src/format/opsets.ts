import type { OperatorSetIdProto } from "onnx-buf";
import { damaged, quoted } from "../errors.js";

/** Versions by domain. */
export type Opsets = ReadonlyMap<string, number>;

export const NEWEST_OPSET = 27;

const SUPPORTED = new Map([
  ["", { oldest: 7, newest: NEWEST_OPSET }],
  ["com.microsoft", { oldest: 1, newest: 1 }],
]);

export const domainName = (domain: string): string => (domain === "ai.onnx" ? "" : domain);

/** Of two imports of one domain, ONNX binds to the higher. */
export function decodeOpsets(imports: readonly OperatorSetIdProto[]): Opsets {
  const pairs = imports.map(({ domain, version }) => [domainName(domain), Number(version)] as const);
  return new Map(pairs.sort(([, a], [, b]) => a - b));
}

/** Exporters often forget to import a vendor's domain, and onnxruntime lets them. */
export function opsetOf(domain: string, imported: number | undefined, unsupported: Set<string>): number {
  if (imported === undefined && domain === "")
    throw damaged("the model imports no opset, so the file may be cut short");
  const [version, range] = [imported ?? 1, SUPPORTED.get(domain)];
  if (range && (version < range.oldest || version > range.newest)) {
    const { oldest, newest } = range;
    const supported = oldest === newest ? `only ${newest} is` : `${oldest} to ${newest} are`;
    unsupported.add(`opset ${version}${domain && ` of ${quoted(domain)}`} (${supported} supported)`);
  }
  return version;
}
