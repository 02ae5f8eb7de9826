import { startUp } from "../backends.js";
import type { Ending } from "../failure.js";
import type { IsolationOptions } from "../isolation/parent.js";
import { flushesSubnormals, surveyBackends, type Survey, type SurveyedDevice } from "../isolation/survey.js";
import { print, printJson } from "../terminal/output.js";
import { withProgress } from "../terminal/progress.js";
import { printTable, type Cell } from "../terminal/table.js";

function row(device: SurveyedDevice): Cell[] {
  const { id, capabilities, arithmetic } = device;
  const units = new Set(capabilities.matrixShapes.map(({ operand }) => operand));
  return [
    id,
    capabilities.kind,
    capabilities.f64 ? "yes" : "no",
    arithmetic ? (arithmetic.fusedFma ? "fused" : "emulated") : "?",
    arithmetic ? (flushesSubnormals(device) ? "emulated" : "kept") : "?",
    [...units].join(",") || "none",
    `${capabilities.name} (${capabilities.driver})`,
  ];
}

function remarks({ backend, devices, absent, failure }: Survey): string[] {
  if (failure) return [`${backend} ${failure.status}: ${failure.reason}`];
  if (absent) return [`${backend} is absent: ${absent.reason}\n  To add it: ${absent.remedy}`];
  return devices.flatMap(({ refused }) => refused ?? []);
}

export async function devicesCommand(options: IsolationOptions): Promise<Ending> {
  const backends = await startUp(options);
  const surveys = await withProgress((progress) =>
    surveyBackends(backends, { ...options, progress, open: true }),
  );

  if (options.json) printJson({ backends: surveys });
  else {
    const devices = surveys.flatMap((survey) => survey.devices);
    printTable({
      header: ["Device", "Kind", "f64", "fma", "Subnormals", "Matrix units", "Name"],
      rows: devices.map(row),
    });
    for (const remark of surveys.flatMap(remarks)) print(`\n${remark}`);
  }
  return surveys.some(({ failure }) => failure) ? "crash" : "ok";
}
