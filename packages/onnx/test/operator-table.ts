// docs/onnx-operators.md, from the outcomes of the node tests.

import { OPERATORS } from "../src/operators/table.js";

const PLAIN_TYPES = ["f32", "f64", "i8", "u8", "i32", "u32", "i64", "bool"];

export const isPlain = ({ types }) => [...types].every((type) => PLAIN_TYPES.includes(type));
export const countOf = (outcomes, wanted) => outcomes.filter(({ status }) => status === wanted).length;

const figure = (count) => count.toLocaleString("en-US");
const listed = (items) => [...new Set(items)].sort().join(", ");
const code = (name) => `\`${name}\``;

/** The types that a refusal names, or else its phrase. */
function reasonsOf({ message }) {
  const types = [...message.matchAll(/the type (\w+)/g)].map(([, type]) => type);
  return types.length > 0 ? types : message.replace(/^.*(: |\n- ("\w+" )?)/s, "").replace(/(,| \().*/, "");
}

function rowOf(name, outcomes) {
  const reasons = outcomes.filter(({ status }) => status === "refused").flatMap(reasonsOf);
  const others = [
    ...(reasons.length > 0 ? [`Refused: ${listed(reasons)}`] : []),
    ...(countOf(outcomes, "random") > 0 ? ["Random"] : []),
    ...(countOf(outcomes, "corrected") > 0 ? ["Compared with the true values"] : []),
  ];
  return `| ${name} | ${outcomes.length} | ${countOf(outcomes, "passed")} | ${others.join(". ")} |`;
}

export function operatorTable(outcomes) {
  const casesOf = (name) => outcomes.filter(({ operator }) => operator === name);
  const tested = outcomes.flatMap(({ operator }) => operator ?? []);
  const passing = tested.filter((name) => countOf(casesOf(name), "passed") > 0);
  const supported = [...new Set([...OPERATORS.keys(), ...passing])].sort();
  const plain = outcomes.filter(isPlain);
  return `# Table of ONNX operators

<!-- Generated from a run of the node tests by \`pnpm generate\`. -->

ONNX 1.22 comes with ${figure(outcomes.length)} node tests. Each is a small model with inputs and expected outputs. A test passes if
the outputs have the expected types and shapes, with equal integers, and with floats within ONNX's own tolerances. An i64
output is an i32 tensor. The plain types are ${PLAIN_TYPES.join(", ")}.

| Outcome | All tests | Tests with only plain types |
| --- | --- | --- |
${Object.entries({
  passed: "Passed",
  refused: "Refused, with the name of what is missing",
  random: "Random, so only types and shapes are compared",
  corrected: "Compared with the true values, which the stored ones miss",
})
  .map(
    ([status, meaning]) =>
      `| ${meaning} | ${figure(countOf(outcomes, status))} | ${figure(countOf(plain, status))} |`,
  )
  .join("\n")}

## Supported

A row counts the tests that are one node of that operator. ONNX has none for some operators.

| Operator | Tests | Passed | The others |
| --- | --- | --- | --- |
${supported.map((name) => rowOf(code(name), casesOf(name))).join("\n")}
${rowOf("Several nodes", casesOf(undefined))}

## Not supported

These have node tests, and a model that uses one is refused when it is loaded. So is one with any other operator that is not listed above.

${[...new Set(tested)]
  .filter((name) => !supported.includes(name))
  .sort()
  .map((name) => `- ${code(name)}`)
  .join("\n")}
`;
}
