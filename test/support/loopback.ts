/** What answers on this port. Node 20's first fetch never settles if the connection is closed at once. */
export async function textOnPort(port: number) {
  return (await fetch(`http://127.0.0.1:${port}`, { signal: AbortSignal.timeout(5000) })).text();
}
