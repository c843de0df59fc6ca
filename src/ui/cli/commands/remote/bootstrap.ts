import { checkOutBranch, installInClone } from "../../../../app/remote/bootstrap.ts";
import { CrewError } from "../../../../domain/errors.ts";
import type { Crew } from "../../../../engine/crew.ts";
import { redactor } from "../../../../os/secrets.ts";
import { isVariableName } from "../../../../os/shell.ts";
import { lastLines } from "../../../../os/text.ts";
import { say } from "../../../terminal/output.ts";
import { withProgress } from "../../../terminal/progress.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

const LINES_SHOWN = 60;

interface Options {
  branch?: string;
  secret?: string[];
  secrets: boolean;
  dryRun?: boolean;
}

function chosenSecrets(crew: Crew, { secret, secrets }: Options): Readonly<Record<string, string>> {
  if (secret === undefined) return secrets ? crew.buildSecrets : {};
  const refuse = (problem: string, remedy: string): never => {
    throw new CrewError(problem, { kind: "input", remedy });
  };
  const entries = secret.map((name) => {
    // Not quoted, since it may be the secret itself.
    if (!isVariableName(name)) refuse("--secret takes the name of a variable", "Export it, and give its name alone.");
    if (name.startsWith("LINEAR_")) refuse(`${name} never leaves this machine`, "Send build secrets only.");
    return [
      name,
      process.env[name] || refuse(`${crew.redact(name)} is not set`, "Export it, or leave out its --secret."),
    ];
  });
  return Object.fromEntries(entries);
}

function knownRepository({ config }: Crew, typed: string): string {
  const known = config.workspace.knownRepositories;
  const [match, ...others] = known.includes(typed) ? [typed] : known.filter((each) => each.endsWith(`/${typed}`));
  if (match !== undefined && others.length === 0) return match;
  throw new CrewError(`${typed} is not one of workspace.knownRepositories`, {
    kind: "input",
    remedy: `Give one of ${known.join(", ")}.`,
  });
}

export const bootstrap: Handler<Options> = ([name = "", typed = ""], options) =>
  withCrew({ quiet: options.dryRun }, async (crew) => {
    const repository = knownRepository(crew, typed);
    const secrets = chosenSecrets(crew, options);
    const given = Object.keys(secrets).join(", ") || "no secrets";
    if (options.dryRun) {
      say(
        `On ${name}, crew would clone or fetch ${repository}, check out ${options.branch ?? "its base"} and install with ${given}.`,
      );
      return 0;
    }
    const site = await crew.site(name);
    const { clone, branch, install } = await withProgress(`Fetching ${repository}`, () =>
      checkOutBranch(crew, site, repository, options.branch),
    );
    say(`${name}: ${clone} is on ${branch}.`);
    if (install === undefined) return void say("It has no install step.");

    say(`Running ${install}, with ${given}.`);
    const { exitCode, stdout, timedOut } = await withProgress("Installing", () =>
      installInClone(crew, site, clone, install, secrets),
    );
    const output = lastLines(crew.redact(redactor(Object.values(secrets))(stdout)), LINES_SHOWN);
    if (output !== "") say(output);
    if (exitCode === 0) return void say("Installed.");
    throw new CrewError(
      `The install step ${timedOut ? "took over orchestrator.installTimeoutMinutes" : `exited with code ${exitCode}`}`,
      {
        remedy: "Mend that, then run this again.",
      },
    );
  });
