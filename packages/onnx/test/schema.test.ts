// The schema comes compiled, from a package that is not ONNX's own. This holds it to the official onnx.proto.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ScalarType } from "@bufbuild/protobuf";
import { available, onnxFolder } from "@samebit/drivers";
import { file_onnx, TensorProto_DataTypeSchema } from "onnx-buf";
import protobuf from "protobufjs";
import { describe, expect, test } from "vitest";
import { NEWEST_OPSET } from "../dist/format/opsets.js";
import { typeName } from "../dist/format/types.js";

const official = (path) => readFileSync(join(onnxFolder(), path), "utf8");

function officialLines({ nestedArray }) {
  return nestedArray.flatMap((type) => [
    ...Object.entries(type.values ?? {}).map(([name, number]) => `${type.fullName} ${name} = ${number}`),
    ...(type.fieldsArray ?? []).map(({ repeated, resolvedType, type: scalar, name, id, partOf }) =>
      [type.fullName, partOf?.name, repeated, resolvedType?.fullName ?? scalar, name, id].join(" "),
    ),
    ...(type.nestedArray ? officialLines(type) : []),
  ]);
}

function compiledLines(messages, enums) {
  const typeOf = (field) => {
    const named = field.message ?? field.enum;
    return named ? `.${named.typeName}` : ScalarType[field.scalar].toLowerCase();
  };
  return [
    ...enums.flatMap(({ typeName, values }) =>
      values.map(({ name, number }) => `.${typeName} ${name} = ${number}`),
    ),
    ...messages.flatMap(({ typeName, fields, nestedMessages, nestedEnums }) => [
      ...fields.map((field) =>
        [
          `.${typeName}`,
          field.oneof?.name,
          field.fieldKind === "list",
          typeOf(field),
          field.name,
          field.number,
        ].join(" "),
      ),
      ...compiledLines(nestedMessages, nestedEnums),
    ]),
  ];
}

describe.runIf(available("ONNX's schema", onnxFolder(), "run pnpm drivers"))("ONNX 1.22", () => {
  test("has the same messages, fields and enumerations", () => {
    const { root } = protobuf.parse(official("onnx.proto"), { keepCase: true });
    const lines = officialLines(root.resolveAll().lookup("onnx"));
    expect(lines).toContain(".onnx.TensorProto  false bytes raw_data 9");
    expect(compiledLines(file_onnx.messages, file_onnx.enums).sort()).toEqual(lines.sort());
  });

  test("has the same newest opset", () => {
    expect(official("defs/schema.h")).toContain(`map_[ONNX_DOMAIN] = std::make_pair(1, ${NEWEST_OPSET});`);
  });
});

test("each element type has its name", () => {
  const short = { FLOAT: "f32", DOUBLE: "f64", FLOAT16: "f16", BFLOAT16: "bf16" };
  for (const { name, number } of TensorProto_DataTypeSchema.values.slice(1))
    expect(typeName(number)).toBe(
      short[name] ?? name.toLowerCase().replace(/^uint/, "u").replace(/^int/, "i"),
    );
});
