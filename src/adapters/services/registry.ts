import type { Host } from "../../domain/host.ts";
import type { ServiceManager } from "../../domain/service.ts";
import { launchd } from "./launchd.ts";
import { systemd } from "./systemd.ts";

export function openServiceManager(host: Host): ServiceManager {
  return host.platform === "darwin" ? launchd(host) : systemd(host);
}
