import { MAX_ANCESTORS } from "../../../domain/ticket.ts";
import type { LinearClient } from "./client.ts";
import { ANCESTORS_PAGE } from "./queries.ts";
import type { AncestorNode, IssueNode } from "./shapes.ts";

/** Nearest first, as far as they have been read. */
export function ancestorsOf({ parent }: IssueNode): AncestorNode[] {
  const ancestors: AncestorNode[] = [];
  for (
    let next: AncestorNode["parent"] = parent;
    next && "title" in next && ancestors.length < MAX_ANCESTORS;
    next = next.parent
  ) {
    ancestors.push(next);
  }
  return ancestors;
}

/** A parent comes with its issue. Those above it take a request for each level. */
export async function completeAncestors(client: LinearClient, issues: IssueNode[]): Promise<void> {
  let level = issues.flatMap(({ parent }) => parent ?? []);
  for (let depth = 1; depth < MAX_ANCESTORS; depth += 1) {
    const ids = [...new Set(level.flatMap(({ parent }) => parent?.id ?? []))];
    if (ids.length === 0) return;
    const above = await client.all<AncestorNode>(ANCESTORS_PAGE, { ids });
    const byId = new Map(above.map((node) => [node.id, node]));
    for (const node of level) node.parent = byId.get(node.parent?.id ?? "") ?? null;
    level = above;
  }
}
