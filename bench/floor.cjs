// The least that starting agents can cost: Node starts, asks Linear once and fetches once, then raw git and tmux run
// for all tickets in parallel. There is no claim, record, config or sandbox.
const { spawn } = require("node:child_process");
const { request } = require("node:http");

const QUERY = '{issues(first:50,filter:{state:{name:{eq:"Todo"}}}){nodes{identifier}}}';
const LAUNCH = `git fetch -q origin main || exit
for ticket; do
  git worktree add -q --no-track -b "$ticket" "$PWD-$ticket" origin/main &&
    tmux new-window -d -t groundcrew: -n "$ticket" -c "$PWD-$ticket" -e "CREW_TICKET=$ticket" agent - &
  jobs="$jobs $!"
done
for job in $jobs; do wait "$job" || failed=1; done
exit $failed`;

const [url, clone] = process.argv.slice(2);
request(url, { method: "POST", headers: { authorization: process.env.LINEAR_API_KEY } }, (response) => {
  let body = "";
  response.on("data", (chunk) => {
    body += chunk;
  });
  response.on("end", () => {
    const tickets = JSON.parse(body).data.issues.nodes.map(({ identifier }) => identifier);
    spawn("/bin/sh", ["-c", LAUNCH, "sh", ...tickets], { cwd: clone, stdio: "inherit" }).on("exit", process.exit);
  });
}).end(JSON.stringify({ query: QUERY }));
