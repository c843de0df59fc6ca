// Validates every Linear query and mutation against Linear's published schema, which is not kept in this repository.
import { existsSync, readFileSync } from "node:fs";
import { buildSchema, parse, validate } from "graphql";
import { MUTATIONS, type Mutation, mutationDocument } from "../src/adapters/trackers/linear/mutations.ts";
import * as queries from "../src/adapters/trackers/linear/queries.ts";

const given = process.argv[2];
const path = given ?? "../shared/linear/schema.graphql";

if (given === undefined && !existsSync(path)) {
  console.log("Skipped: no Linear schema found. Pass the path of its schema.graphql.");
} else {
  const schema = buildSchema(readFileSync(path, "utf8"), { assumeValid: true });
  const mutations = Object.keys(MUTATIONS).map((kind) => ({ kind, values: {} }) as Mutation);
  const documents = [
    ...Object.entries(queries).flatMap(([name, text]) => (typeof text === "string" ? { name, text } : [])),
    ...mutations.map((mutation) => ({ name: mutation.kind, text: mutationDocument([mutation]).query })),
    { name: "batch", text: mutationDocument([...mutations, ...mutations]).query },
  ];
  const faults = documents.flatMap(({ name, text }) =>
    validate(schema, parse(text)).map(({ message }) => `${name}: ${message}`),
  );
  console.log(faults.join("\n") || `${documents.length} Linear queries and mutations match the schema.`);
  process.exitCode = faults.length > 0 ? 1 : 0;
}
