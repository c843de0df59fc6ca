import type { Forge } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { checkAccess } from "./access.ts";
import { checkLog } from "./check-log.ts";
import { follow } from "./follow.ts";
import { locate } from "./locate.ts";
import { open } from "./open.ts";
import { openPeople } from "./people.ts";
import { assign, markReady, reply, rerun } from "./tend.ts";

/** GitHub through the user's own `gh`. `host` is this machine, where that login is. */
export function openGithub(host: Host): Forge {
  const hasAccess = openPeople(host);
  return {
    locate: (remoteUrl) => locate(host, remoteUrl),
    open: (repository, request) => open(host, repository, request),
    follow: (pullRequests, trustedBots = []) => follow(host, pullRequests, { trustedBots, hasAccess }),
    assign: (ref, wanted) => assign(host, ref, wanted),
    reply: (ref, wanted) => reply(host, ref, wanted),
    markReady: (ref) => markReady(host, ref),
    rerun: (ref, group) => rerun(host, ref, group),
    checkLog: (repository, check) => checkLog(host, repository, check),
    check: (repositories, options) => checkAccess(host, repositories, options?.offline),
  };
}
