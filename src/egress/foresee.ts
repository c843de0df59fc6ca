import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent } from "../os/files.ts";
import { chooseAddress, privateReason } from "./addresses.ts";
import { FILES, type ProxySettings, proxyDirectory } from "./layout.ts";
import { readSettings } from "./settings.ts";

const LOOKUP_PATIENCE_MS = 5000;

/** The reason that this machine's proxy would give for an allowed host; undefined when none can be foreseen. */
export async function foreseeRefusal(stateDir: string, host: string): Promise<string | undefined> {
  // The proxy has the settings of the crew that last launched, which may not be this shell's.
  const written = readIfPresent(`${proxyDirectory(stateDir)}/${FILES.settings}`);
  const settings: ProxySettings = written ? JSON.parse(written) : readSettings(process.env, {}, []);
  if (settings.registries.some((registry) => new URL(registry).hostname === host)) return undefined;
  try {
    const found = await Promise.race([
      lookup(host, { all: true }),
      sleep(LOOKUP_PATIENCE_MS, undefined, { ref: false }),
    ]);
    const addresses = found?.map(({ address }) => address);
    return addresses && chooseAddress(addresses, settings.allowPrivate) === undefined ? privateReason(host) : undefined;
  } catch (error) {
    return settings.upstream.https === undefined ? (error as Error).message : undefined;
  }
}
