/** Settings that hold no login and name no program or file outside the sandbox. */
const CARRIED = new RegExp(
  `^(${[
    "(user|author|committer)\\.(name|email)",
    "core\\.(autocrlf|eol|safecrlf|whitespace|quotepath)",
    "init\\.defaultbranch",
    "pull\\.(rebase|ff)",
    "merge\\.conflictstyle",
    "rebase\\.(autosquash|autostash)",
    "filter\\.lfs\\.(clean|smudge|process|required)",
    "http\\.sslcainfo",
  ].join("|")})$`,
);

/** The user's settings that carry over, from the output of `git config -z --list`. */
export function carriedGitSettings(listing: string): Map<string, string> {
  const entries = listing.split("\0").map((entry): [string, string] => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length === 0 ? "true" : value.join(" ")];
  });
  return new Map(entries.filter(([key]) => CARRIED.test(key)));
}

export function renderGitConfig(settings: ReadonlyMap<string, string>): string {
  const lines = [...settings].map(([key, value]) => {
    const [section, ...rest] = key.split(".");
    const header = rest.length === 2 ? `${section} "${rest[0]}"` : section;
    return `[${header}]\n${rest.at(-1)} = "${value.replace(/["\\]/g, "\\$&")}"\n`;
  });
  return lines.join("");
}
