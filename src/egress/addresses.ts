import { BlockList, isIP, isIPv4 } from "node:net";

function blockList(family: "ipv4" | "ipv6", ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/"))) {
    list.addSubnet(network, Number(bits), family);
  }
  return list;
}

// Two lists, because in one the range of mapped addresses would match every IPv4 address.
const PRIVATE_V4 = blockList("ipv4", [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.0.2.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"],
]);
const PRIVATE_V6 = blockList("ipv6", [
  ...["::/96", "::ffff:0:0/96", "64:ff9b::/96", "64:ff9b:1::/48", "100::/64", "2001::/23", "2001:db8::/32"],
  ...["2002::/16", "fc00::/7", "fe80::/10", "ff00::/8"],
]);

export function isPrivate(address: string): boolean {
  return isIPv4(address) ? PRIVATE_V4.check(address, "ipv4") : PRIVATE_V6.check(address, "ipv6");
}

export function privateReason(host: string): string {
  return isIP(host) ? `private IP blocked: ${host}` : `no public address for ${host}`;
}

export function chooseAddress(addresses: readonly string[], allowPrivate: boolean): string | undefined {
  const usable = addresses.filter((address) => allowPrivate || !isPrivate(address));
  return usable.find((address) => isIPv4(address)) ?? usable[0];
}
