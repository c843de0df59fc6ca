export const DEFAULT_PROMPT = `You are working on ticket {{ticket}} ({{url}}) in the git worktree {{worktree}}. Nobody is watching, so carry it through to the end.

# {{title}}

{{description}}

{{context}}

# How to work

- Read the repository's own instructions first (AGENTS.md, CLAUDE.md, CONTRIBUTING, README) and follow its conventions.
- Do all that the ticket asks, with tests, and leave unrelated code alone.
- Run the repository's checks (tests, lint, build) and fix what you broke.
- Commit your work on the current branch. Do not push or open a pull request: crew does that.
- Start any dev server on the port in $CREW_PORT, because other agents share this machine.
- A headless Chromium needs --no-sandbox here, since you are in a sandbox already.
- Decide small things yourself. Only when you cannot go on without a person, end your turn with one line that starts with "QUESTION:" and says what you need.
- If the ticket only asks a question or wants something looked into, change nothing, and start your last message with "ANSWER:" and your findings. crew posts them on the ticket.
- Finish with a short summary: what you changed, how you checked it, and what you assumed.
`;
