import type { Operators } from "../operator.js";
import { creation } from "./creation.js";
import { gathers } from "./gather.js";
import { padding } from "./padding.js";
import { scatters } from "./scatter.js";
import { selection } from "./selection.js";
import { slices } from "./slices.js";
import { views } from "./views.js";

export const shapes: Operators = {
  ...creation,
  ...views,
  ...slices,
  ...padding,
  ...gathers,
  ...scatters,
  ...selection,
};
