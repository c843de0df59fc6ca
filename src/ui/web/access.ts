import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

const INVITATION_MS = 120_000;

function secret(): string {
  return randomBytes(32).toString("base64url");
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** One server's token. It is no cookie, which a browser would also hand to every other port of this machine. */
export class Access {
  readonly token = secret();
  /** When each expires, by its digest. */
  private readonly invitations = new Map<string, number>();

  admits(authorization = ""): boolean {
    return timingSafeEqual(digest(authorization), digest(`Bearer ${this.token}`));
  }

  /** A code that gives the token once. A browser is opened with this, since other users can read its arguments. */
  invite(): string {
    const code = secret();
    this.invitations.set(digest(code).toString("hex"), performance.now() + INVITATION_MS);
    return code;
  }

  redeem(code: string): string | undefined {
    const key = digest(code).toString("hex");
    const expiresAt = this.invitations.get(key) ?? 0;
    this.invitations.delete(key);
    return performance.now() < expiresAt ? this.token : undefined;
  }
}
