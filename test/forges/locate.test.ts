import { join } from "node:path";
import { expect, test } from "vitest";
import { openGithub } from "../../src/adapters/forges/github/github.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test.each([
  ["https://github.com/acme/shop", "github.com"],
  ["HTTPS://me:p@ss@WWW.GitHub.com:443/Acme/Shop.git/\r\n", "github.com"],
  ["git@github.com:acme/shop.git", "github.com"],
  ["github.com:/acme/shop", "github.com"],
  ["ssh://git@ssh.github.com:443/acme/shop.git", "github.com"],
  ["git@GitHub-Work:acme/shop.git", "github.com"],
  ["corp@corp.ghe.com:acme/shop.git", "corp.ghe.com"],
  ["https://code.example.com:8443/acme/shop.git", "code.example.com:8443"],
  ["ssh://git@code.example.com:2222/acme/shop.git", "code.example.com:8443"],
  ["https://git.example.com/acme/shop.git", "git.example.com"],
  ["https://github.com.example.com/acme/shop.git", undefined],
  ["https://github.com@example.com/acme/shop.git", undefined],
  ["https://github.com/acme/shop/extra", undefined],
  ["git@gitlab.com:acme/shop.git", undefined],
  ["/srv/github.com:acme/shop", undefined],
  ["file:///acme/shop.git", undefined],
  ["acme/shop", undefined],
])("%j is on %s, even without gh", async (remote, host) => {
  const machine = useMachine();
  const config = writeFile(join(machine.home, "ssh-config"), "Host GitHub-Work\n  HostName github.com\n");
  // ssh finds its config by the account's home, not by HOME.
  machine.program("ssh", `#!/bin/sh\nPATH=${machine.env.PATH.replace(/^[^:]*:/, "")} exec ssh -F ${config} "$@"\n`);
  writeFile(join(machine.home, ".config/gh/hosts.yml"), "\ufeffGit.example.com:\r\n    user: me\r\n");
  Object.assign(machine.env, { GH_HOST: "code.example.com:8443", PATH: join(machine.root, "bin") });
  expect(await openGithub(machine.host()).locate(remote)).toEqual(host && { host, owner: "acme", name: "shop" });
});
