/** Programs on a PATH of their own whose behaviour is a function in the test's process. */
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";

export type Reply = string | Buffer | undefined | { out?: string; err?: string; code?: number };
export type Program = (args: string[], stdin: string) => Reply | Promise<Reply>;

// bash, because it starts in a fraction of Node's time and can open a socket.
const script = (port: number, name: string) => `#!/bin/bash
input=
case " $* " in
  *" install "*"-S "*) [[ $* =~ -S\\ ([0-9]+) ]] && input=$(/usr/bin/head -c "\${BASH_REMATCH[1]}") ;;
  " type --stdin "*) input=$(/bin/cat) ;;
  " simctl pbcopy "*) IFS= read -r -d '' input ;;
esac
exec 3<>/dev/tcp/127.0.0.1/${port}
printf '%s\\0' $# ${name} "$input" "$@" >&3
read -r code <&3
IFS= read -r -d '' err <&3
printf '%s' "$err" >&2
/bin/cat <&3
exit "$code"
`;

export async function installPrograms(folder: string, programs: Record<string, Program>) {
  /** Every run, as its name and arguments. */
  const runs: string[][] = [];
  const server = createServer((socket) => {
    let received = "";
    socket.setEncoding("utf8").on("error", () => {});
    socket.on("data", async (chunk) => {
      received += chunk;
      const [count, name, stdin, ...args] = received.split("\0").slice(0, -1);
      if (stdin === undefined || args.length < Number(count)) return;
      runs.push([name, ...args]);
      let reply: Reply;
      try {
        reply = await programs[name](args, stdin);
      } catch (error) {
        reply = { err: `Error: ${error.message}\n`, code: 2 };
      }
      const {
        out = "",
        err = "",
        code = 0,
      } = typeof reply === "object" && !Buffer.isBuffer(reply) ? reply : { out: reply };
      socket.end(Buffer.concat([Buffer.from(`${code}\n${err}\0`), Buffer.from(out)]));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  mkdirSync(folder, { recursive: true });
  for (const name of Object.keys(programs)) {
    writeFileSync(join(folder, name), script((server.address() as AddressInfo).port, name), { mode: 0o755 });
  }
  return { runs, close: () => server.close() };
}
