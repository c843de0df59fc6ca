/** Aborted by the first Ctrl-C or request to stop. A second one ends the process as usual. */
export function untilInterrupted(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) {
    const onSignal = (): void => {
      controller.abort();
      // Not at once: a library that sees itself to be the last listener ends the process.
      setImmediate(() => process.off(signal, onSignal));
    };
    process.on(signal, onSignal);
  }
  return controller.signal;
}
