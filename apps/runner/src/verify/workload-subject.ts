import { runIsolated } from "../isolation/parent.js";
import { checkCases } from "../workload/check.js";
import executeJob from "../workload/execute.js";
import { InputFiles } from "../workload/inputs.js";
import { givesName } from "../workload/names.js";
import { casesOf, loadWorkload, type Step, type Workload } from "../workload/workload.js";
import { checkNoOtherCase, checkSameCase, readManifest } from "./manifest.js";
import type { Subject, SubjectOptions } from "./subject.js";

export async function loadWorkloadSubject(
  path: string | undefined,
  options: SubjectOptions,
): Promise<Subject> {
  const { against } = options;
  const workload = await loadWorkload(path, options);
  const saved = against === undefined ? undefined : { path: against, manifest: await readManifest(against) };
  const { inputs } = await checkCases(workload, new InputFiles(), (one, types) => {
    if (saved) checkSameCase(saved.path, saved.manifest, one, types);
  });
  if (saved) checkNoOtherCase(saved.path, saved.manifest, workload);

  const only = (label: string | undefined): Workload => ({
    ...workload,
    cases: workload.cases.filter((one) => label === undefined || one.label === label),
  });

  function stepOf(label: string | undefined, name: string): Step | undefined {
    const [one] = casesOf(only(label));
    return one?.steps.find((step) => givesName(step, name));
  }

  return {
    kind: "workload",
    name: workload.name,
    devices: workload.devices,
    subnormals: workload.subnormals,
    labels: workload.cases.map(({ label }) => label),
    files: [path, ...inputs],
    saved: saved?.manifest.cases ?? [],
    run({ label, subnormals = workload.subnormals, strictValue, ...rest }, isolation) {
      const strictStep = strictValue === undefined ? undefined : stepOf(label, strictValue)?.name;
      const changed = { ...only(label), subnormals, strictStep };
      return runIsolated(executeJob, { ...rest, workload: changed, observe: "all" }, isolation);
    },
    originOf(label, name) {
      const step = stepOf(label, name);
      const isAbout = (line: string): boolean =>
        line
          .split(" ")[1]
          ?.split("+")
          .some((op) => op === step?.op) ?? false;
      return { grants: step?.grants ?? {}, isAbout };
    },
  };
}
