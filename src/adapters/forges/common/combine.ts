import { CrewError } from "../../../domain/errors.ts";
import type { Forge, ForgeRepository } from "../../../domain/forge.ts";
import { groupBy } from "../../../os/group.ts";

/** One forge over several. A repository belongs to the first that can locate it. */
export function combineForges(forges: readonly Forge[]): Forge {
  const locateAll = (url: string): Promise<(ForgeRepository | undefined)[]> =>
    Promise.all(forges.map((forge) => forge.locate(url)));

  async function forgeOf({ host, owner, name }: ForgeRepository): Promise<Forge> {
    const forge = forges[(await locateAll(`https://${host}/${owner}/${name}`)).findIndex(Boolean)];
    if (forge) return forge;
    throw new CrewError(`There is no login for ${host}`, {
      remedy: `Log in to it again. For GitHub, run \`gh auth login --hostname ${host}\`.`,
    });
  }

  return {
    locate: async (url) => (await locateAll(url)).find(Boolean),
    open: async (repository, request) => (await forgeOf(repository)).open(repository, request),
    checkLog: async (repository, check) => (await forgeOf(repository)).checkLog(repository, check),
    assign: async (ref, wanted) => (await forgeOf(ref.repository)).assign(ref, wanted),
    reply: async (ref, reply) => (await forgeOf(ref.repository)).reply(ref, reply),
    markReady: async (ref) => (await forgeOf(ref.repository)).markReady(ref),
    rerun: async (ref, group) => (await forgeOf(ref.repository)).rerun(ref, group),
    async follow(refs, trustedBots): ReturnType<Forge["follow"]> {
      const servers = [...groupBy(refs, ({ repository }) => repository.host).values()];
      const outcomes = await Promise.allSettled(
        servers.map(async (list) => (await forgeOf(list[0].repository)).follow(list, trustedBots)),
      );
      const found = new Map(outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [...outcome.value] : [])));
      const failure = outcomes.find((outcome) => outcome.status === "rejected");
      if (failure !== undefined && found.size === 0) throw failure.reason;
      return found;
    },
    async check(repositories, options): ReturnType<Forge["check"]> {
      const owners = await Promise.all(repositories.map(forgeOf));
      const ownedBy = (forge: Forge): ForgeRepository[] => repositories.filter((_, at) => owners[at] === forge);
      return (await Promise.all(forges.map((forge) => forge.check(ownedBy(forge), options)))).flat();
    },
  };
}
