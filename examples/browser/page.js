import { compute } from "./compute.js";

// Each backend gets a chunk of its own, and they load side by side.
const [{ webgpu }, { cpu }] = await Promise.all([
  import("@samebit/webgpu"),
  import("@samebit/cpu-reference"),
]);

const answers = [];

for (const backend of [webgpu(), cpu()]) {
  const row = document.querySelector("tbody").insertRow();
  const show = (...texts) => texts.forEach((text) => (row.insertCell().textContent = text));
  show(backend.name);
  try {
    const { device, digests } = await compute(backend);
    show(device.name, device.computeUnits ?? "unknown", ...digests);
    answers.push(digests.join());
  } catch (error) {
    // The message says why a backend is unavailable, and how to mend that.
    show(error.message);
  }
}

const comparison = answers[0] === answers[1] ? "the digests are equal" : "the digests differ";
document.querySelector("[role=status]").textContent =
  `Done: ${answers.length === 2 ? comparison : "not every backend ran"}.`;
