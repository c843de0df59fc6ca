import { connect } from "node:net";
import { Duplex } from "node:stream";
import ssh2, { type ClientErrorExtensions } from "ssh2";
import type { Host } from "../../../domain/host.ts";
import { type Link, processLink } from "../common/transport.ts";
import { readHostKeys } from "./host-keys.ts";
import { readIdentities } from "./identities.ts";
import { readSettings, type SshConfig, type SshSettings } from "./settings.ts";

const CONNECT_DEADLINE_MS = 10_000;

function socketLink({ hostname, port }: SshSettings): Link {
  const socket = connect({ host: hostname, port, noDelay: true });
  return {
    input: socket,
    output: socket,
    ended: new Promise((resolve) => {
      socket.on("error", resolve).on("close", () => resolve(new Error("the link was cut")));
    }),
    hold: (held) => (held ? socket.ref() : socket.unref()),
    close: () => socket.destroy(),
  };
}

/** The wire says why it ended, so ssh2 is shown none of its errors. */
function carry(wire: Link): Duplex {
  const stream = new Duplex({
    read() {},
    write(chunk, _encoding, done) {
      wire.input.write(chunk);
      done();
    },
  });
  wire.output.on("data", (chunk) => stream.push(chunk));
  return stream;
}

/**
 * One connection with one channel, which keeps clear of sshd's limit on channels. Undefined when it may take what
 * ssh2 lacks: certificates, security keys, Kerberos.
 */
export async function openSshLink(config: SshConfig, local: Host, commandLine: string): Promise<Link | undefined> {
  const settings = await readSettings(config, local);
  const [hostKeys, identities] = await Promise.all([
    readHostKeys(config, settings, local),
    readIdentities(settings, local),
  ]);
  if (hostKeys.certified) return undefined;
  const wire = settings.proxy ? processLink(settings.proxy, local.env) : socketLink(settings);
  const client = new ssh2.Client();
  let end: (reason: Error) => void = () => {};
  const ended = Promise.race([wire.ended, new Promise<Error>((resolve) => (end = resolve))]);
  const deadline = setTimeout(() => end(new Error("it did not answer in time")), CONNECT_DEADLINE_MS);

  client.on("error", (error) => {
    // After an agent that does not answer, ssh2 goes on to the next way of logging in.
    if (error.level !== "agent") end(error);
  });

  try {
    return await new Promise<Link>((resolve, reject) => {
      ended.then(reject, reject);
      client.on("ready", () =>
        client.exec(commandLine, (error, channel) => {
          if (error) return end(error);
          channel.stderr.resume();
          channel.on("error", end).on("close", () => end(new Error("its shell ended")));
          resolve({ input: channel, output: channel, ended, hold: wire.hold, close: wire.close });
        }),
      );
      client.connect({
        sock: carry(wire),
        username: settings.user,
        authHandler: identities,
        algorithms: { serverHostKey: hostKeys.algorithms },
        // ssh2's own timers would keep crew alive. RemoteShell checks the pulse instead.
        readyTimeout: 0,
        hostVerifier(key: Buffer) {
          const refusal = hostKeys.refusal(key);
          if (refusal) end(refusal);
          return refusal === undefined;
        },
      });
    });
  } catch (error) {
    wire.close();
    if ((error as ClientErrorExtensions).level === "client-authentication") return undefined;
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}
