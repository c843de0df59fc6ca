import { execa } from "execa";

export default async function buildOnce() {
  await execa("npm", ["run", "--silent", "build"], { stdio: "inherit" });
}
