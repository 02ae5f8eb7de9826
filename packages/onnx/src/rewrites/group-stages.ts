// Replaces each GroupQueryAttention by its stages. Layers with the same lengths and tables place their tokens once.

import { operatorName, type Node } from "../format/graph.js";
import { GROUP_INPUTS, GROUP_STAGES } from "../operators/transformer/group-query-attention.js";
import { derivedName } from "./names.js";
import { FUSED_DOMAIN } from "./patterns.js";

const { PlaceTokens, PrepareHeads } = GROUP_STAGES;

export function inGroupStages(nodes: readonly Node[]): Node[] {
  const placed = new Map<string, Node>();
  /** By the name of the total. */
  const uploads = new Map<string, Node>();
  const staged = nodes.flatMap((node) => {
    if (operatorName(node) !== "com.microsoft.GroupQueryAttention") return node;
    const names = new Map<string, string | undefined>(
      GROUP_INPUTS.map((role, at) => [role, node.inputs[at]]),
    );
    const own = (role: string): string => derivedName(node.outputs.find(Boolean) ?? "", role);
    const stage = (opType: keyof typeof GROUP_STAGES, outputs: readonly string[]): Node => {
      const inputs = GROUP_STAGES[opType].inputs.map((role) => names.get(role) ?? "");
      return { ...node, domain: FUSED_DOMAIN, opType, inputs, outputs };
    };

    const total = names.get("total") ?? "";
    const upload = uploads.get(total) ?? stage("UploadTotal", [own("totalOnDevice")]);
    uploads.set(total, upload);
    names.set("totalOnDevice", upload.outputs[0]);

    const rotates = node.attributes.flag("do_rotary");
    const place = stage("PlaceTokens", PlaceTokens.outputs.slice(0, rotates ? undefined : 2).map(own));
    const key = JSON.stringify([rotates, place.inputs.slice(1)]);
    const shared = placed.get(key) ?? place;
    placed.set(key, shared);
    for (const [at, role] of PlaceTokens.outputs.entries()) names.set(role, shared.outputs[at]);
    for (const role of PrepareHeads.outputs) names.set(role, own(role));
    return [
      ...(shared === place ? [place] : []),
      stage("PrepareHeads", PrepareHeads.outputs.map(own)),
      stage("AttendToCache", node.outputs),
    ];
  });
  if (uploads.size === 0) return staged;
  // An upload follows the node that gives its total, which changes as often.
  const made = new Set(staged.flatMap(({ outputs }) => outputs.filter(Boolean)));
  return [
    ...[...uploads].flatMap(([total, upload]) => (made.has(total) ? [] : upload)),
    ...staged.flatMap((node) => [
      node,
      ...node.outputs.filter(Boolean).flatMap((name) => uploads.get(name) ?? []),
    ]),
  ];
}
