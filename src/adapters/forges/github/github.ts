import type { Forge } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { checkAccess } from "./access.ts";
import { checkLog } from "./check-log.ts";
import { follow } from "./follow.ts";
import { locate } from "./locate.ts";
import { open } from "./open.ts";

/** GitHub through the user's own `gh`. `host` is this machine, where that login is. */
export function openGithub(host: Host): Forge {
  return {
    locate: (remoteUrl) => locate(host, remoteUrl),
    open: (repository, request) => open(host, repository, request),
    follow: (pullRequests) => follow(host, pullRequests),
    checkLog: (repository, check) => checkLog(host, repository, check),
    check: (repositories, options) => checkAccess(host, repositories, options?.offline),
  };
}
