import { operatorName, type Node } from "../format/graph.js";
import { elementwise } from "./elementwise/index.js";
import { reductions } from "./reductions/index.js";
import { shapes } from "./shapes/index.js";
import { sequences } from "./sequences/index.js";
import { layers } from "./layers/index.js";
import { recurrent } from "./recurrent/index.js";
import { quantised } from "./quantised/index.js";
import { transformer } from "./transformer/index.js";
import { control } from "./control/index.js";
import type { Operator } from "./operator.js";

export const OPERATORS = new Map(
  [elementwise, reductions, shapes, sequences, layers, recurrent, quantised, transformer, control].flatMap(
    (table) => Object.entries(table),
  ),
);

export const operatorOf = (node: Node): Operator | undefined => OPERATORS.get(operatorName(node));
