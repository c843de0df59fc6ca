import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { expect, test } from "vitest";
import { proxyFor } from "../../src/os/proxy.ts";
import { useRig } from "../support/use-rig.ts";

const HTTPS_PROXY = "http://proxy.test:3128";

test.each([
  [{}, undefined],
  [{ HTTPS_PROXY }, "proxy.test:3128"],
  [{ HTTPS_PROXY, https_proxy: "other.test:8080" }, "other.test:8080"],
  [{ HTTP_PROXY: HTTPS_PROXY }, undefined],
  ...["*", "linear.app", ".linear.app", "*.linear.app", "a.test, API.linear.app", "linear.app:443"].map((NO_PROXY) => [
    { HTTPS_PROXY, NO_PROXY },
    undefined,
  ]),
  ...["", "near.app", "linear.app:8443", "a.test,,"].map((no_proxy) => [{ HTTPS_PROXY, no_proxy }, "proxy.test:3128"]),
])("with %j the proxy is %s", (env, host) => {
  expect(proxyFor(new URL("https://api.linear.app/graphql"), env)?.host).toBe(host);
});

test("loopback is never proxied, and a proxy that cannot be used is not passed over", () => {
  expect(proxyFor(new URL("https://127.0.0.1:1/"), { HTTPS_PROXY })).toBeUndefined();
  expect(() => proxyFor(new URL("https://linear.test/"), { HTTPS_PROXY: "socks5://a.test" })).toThrow("HTTPS_PROXY");
});

test.each(["http", "https"])("crew reaches Linear through an %s proxy that wants a login", async (scheme) => {
  const rig = await useRig();
  const { machine, linear } = rig;
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(machine.root, name));
  await machine.run([
    ...["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=t"],
    ...["-addext", "subjectAltName=DNS:linear.test,IP:127.0.0.1", "-keyout", key, "-out", cert],
  ]);
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const splice = (socket, port: number) => {
    const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("error", () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  };
  const front = createTlsServer(identity, (socket) => splice(socket, Number(new URL(linear.url).port)));
  const tunnels: string[] = [];
  const proxy = (scheme === "http" ? createServer() : createSecureServer(identity)).on("connect", (request, socket) => {
    if (request.headers["proxy-authorization"] !== `Basic ${btoa("ada:p@ss")}`)
      return socket.end("HTTP/1.1 407 No\r\n\r\n");
    tunnels.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, front.address().port);
  });
  for (const server of [front, proxy]) {
    await once(server.listen(0, "127.0.0.1"), "listening");
    machine.onDispose(() => void server.close());
  }
  rig.configure({ linear: { apiUrl: "https://linear.test/graphql" } });
  const address = `127.0.0.1:${proxy.address().port}`;
  Object.assign(machine.env, { NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: `${scheme}://ada:wrong@${address}` });
  const ticket = rig.addTicket();

  const refused = await rig.crew("run");
  expect(refused.all).toContain(`through the proxy ${address} (HTTPS_PROXY): it answered HTTP 407`);
  expect(refused.all).not.toContain("wrong");
  machine.env.HTTPS_PROXY = `${scheme}://ada:p%40ss@${address}`;
  await rig.crew("run");
  expect(linear.statusOf(ticket)).toBe("In Progress");
  expect(new Set(tunnels)).toEqual(new Set(["linear.test:443"]));
  expect(tunnels.length).toBeLessThan(linear.requests.length);
});
