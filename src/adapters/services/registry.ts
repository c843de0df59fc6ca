import type { Host } from "../../domain/host.ts";
import type { ServiceManager, ServicePlace } from "../../domain/service.ts";
import { launchd } from "./launchd.ts";
import { systemd } from "./systemd.ts";

export function openServiceManager(host: Host, place?: ServicePlace): ServiceManager {
  return host.platform === "darwin" ? launchd(host, place) : systemd(host, place);
}
