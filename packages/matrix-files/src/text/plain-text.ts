// Text under an extension that promises no format: a table, unless it shows that Octave saved it.

import { Refusal } from "../errors.js";
import { type NamedMatrix, noteUnusedColumns } from "../reading.js";
import { forEachLine, type TextReading } from "./lines.js";
import { OctaveReader, opensOctaveVariable } from "./octave.js";
import { TableReader } from "./table/table.js";

export async function readPlainText(reading: TextReading): Promise<NamedMatrix> {
  let reader: TableReader | OctaveReader = new TableReader(reading);
  let previous = "";
  await forEachLine(reading, (text, line) => {
    if (reader instanceof TableReader && opensOctaveVariable(previous, text)) {
      if (reader.hasRowAbove(line - 1)) {
        throw new Refusal("a variable that Octave saved follows other text; give it a file of its own", {
          line: line - 1,
        });
      }
      noteUnusedColumns(reading);
      reader = new OctaveReader(reading);
      reader.add(previous, line - 1);
    }
    reader.add(text, line);
    previous = text;
  });
  return reader.finish();
}
