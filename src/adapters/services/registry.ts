import type { Host } from "../../model/host.ts";
import type { ServiceManager } from "../../model/service.ts";
import { launchd } from "./launchd.ts";
import { systemd } from "./systemd.ts";

export function openServiceManager(host: Host): ServiceManager {
  return host.platform === "darwin" ? launchd(host) : systemd(host);
}
