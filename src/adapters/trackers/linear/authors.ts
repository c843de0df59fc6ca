import type { Author } from "./shapes.ts";

/** Whose words may reach an agent. Undefined for anyone else's. */
export type Trust = (author: Author) => { name: string; isBot: boolean } | undefined;

function plain(name: string): string {
  return name.toLowerCase().replace(/^@|\[bot\]$/g, "");
}

export function trusting(trustedBots: readonly string[]): Trust {
  const bots = new Set(trustedBots.map(plain));
  return ({ user, botActor, externalUser }) => {
    // A trusted bot that passes on what a stranger wrote, as a Slack or GitHub sync does, vouches for nothing.
    if (externalUser || user?.guest || (botActor?.userDisplayName && (!user || user.app))) return undefined;
    if (user && !user.app && !botActor) return { name: user.name, isBot: false };
    const name = [botActor?.name, user?.app && user.name].find((each) => each && bots.has(plain(each)));
    return name ? { name, isBot: true } : undefined;
  };
}
