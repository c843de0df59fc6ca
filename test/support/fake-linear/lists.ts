import { type DocumentNode, GraphQLError, type OperationDefinitionNode, type SelectionSetNode } from "graphql";

export function inputError(message: string) {
  return new GraphQLError(message, { extensions: { type: "invalid input", code: "INPUT_ERROR", userError: true } });
}

export function forbidden(message: string) {
  return new GraphQLError(message, { extensions: { type: "forbidden", code: "FORBIDDEN", userError: true } });
}

const COMPARATORS = {
  eq: (value, wanted) => value === wanted,
  in: (value, wanted) => wanted.includes(value),
  nin: (value, wanted) => !wanted.includes(value),
  null: (value, wanted) => (value == null) === wanted,
  eqIgnoreCase: (value, wanted) => value?.toLowerCase() === wanted.toLowerCase(),
  contains: (value, wanted) => value?.includes(wanted),
  notContains: (value, wanted) => !value?.includes(wanted),
  containsIgnoreCase: (value, wanted) => value?.toLowerCase().includes(wanted.toLowerCase()),
  startsWithIgnoreCase: (value, wanted) => value?.toLowerCase().startsWith(wanted.toLowerCase()),
  gte(value, wanted, now) {
    const days = /^-P(\d+)D$/.exec(wanted)?.[1];
    return Date.parse(value) >= (days ? now - Number(days) * 86_400_000 : Date.parse(wanted));
  },
  some: (values, filter, now) => values.some((value) => matches(value, filter, now)),
  and: (value, filters, now) => filters.every((filter) => matches(value, filter, now)),
  or: (value, filters, now) => filters.some((filter) => matches(value, filter, now)),
};

function matches(value, filter: object, now: number): boolean {
  return Object.entries(filter).every(([key, wanted]) => {
    if (wanted === undefined) return true;
    if (key in COMPARATORS) return COMPARATORS[key](value, wanted, now);
    if (value == null) return false;
    if (typeof value !== "object" || !(key in value)) throw inputError(`The fake Linear has no filter "${key}"`);
    return matches(value[key], wanted, now);
  });
}

/** Filters, orders newest first and pages. */
export function connection(all, args, now: number, pageLimit: number) {
  const { first = 50, after, orderBy = "createdAt", includeArchived, filter = {} } = args;
  if (first < 1 || first > 250) throw inputError("first must be between 1 and 250");
  const rank = (node) => `${node[orderBy]} ${node.id}`;
  const rest = all
    .filter((node) => (includeArchived || !node.archivedAt) && matches(node, filter, now))
    .map((node) => ({ node, cursor: rank(node) }))
    .filter(({ cursor }) => !after || cursor < after)
    .sort((one, other) => (one.cursor < other.cursor ? 1 : -1));
  // The probe's windows are read as "the newest few", and are never paged.
  const page = rest.slice(0, first <= 8 ? first : Math.min(first, pageLimit));
  return {
    nodes: page.map(({ node }) => node),
    pageInfo: { hasNextPage: rest.length > page.length, endCursor: page.at(-1)?.cursor },
  };
}

/** Linear's documented formula, read at its dearest. */
export function complexity(document: DocumentNode) {
  const cost = ({ selections }: SelectionSetNode): number =>
    selections.reduce((sum, field) => {
      if (field.kind !== "Field" || !field.selectionSet) return sum + 0.1;
      const isList = field.selectionSet.selections.some((each) => each.kind === "Field" && each.name.value === "nodes");
      const first = field.arguments?.find(({ name }) => name.value === "first")?.value;
      const inner = cost(field.selectionSet);
      return sum + (isList ? inner * (first?.kind === "IntValue" ? Number(first.value) : 50) : 1 + inner);
    }, 0);
  return Math.ceil(cost((document.definitions[0] as OperationDefinitionNode).selectionSet));
}
