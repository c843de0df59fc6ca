import { type ReadFile, readTicketFile, scan } from "./folder.ts";
import { idOfReference } from "./tickets.ts";

/** The files of these tickets, and of the parents and blockers that they lead to. No other is opened. */
export function readRelated(directory: string, ids: readonly string[]): ReadFile[] {
  const wanted = new Set(ids);
  const all = scan(directory);
  const files: ReadFile[] = [];
  // A set's iterator also visits what is added meanwhile.
  for (const id of wanted) {
    for (const file of all.filter((each) => each.id === id).map(readTicketFile)) {
      files.push(file);
      const { parents, blockers } = file.fields;
      const named = ids.includes(id) ? blockers.flatMap((each) => [each, ...each.split(/\s+/)]) : [];
      for (const reference of [...parents, ...named]) wanted.add(idOfReference(reference));
    }
  }
  return files;
}
