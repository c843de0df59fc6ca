/** `npm run check:shell` gives each script the exact type of its declared inputs. */
declare module "*.sh" {
  const script: import("./shell.ts").ShellScript;
  export default script;
}
