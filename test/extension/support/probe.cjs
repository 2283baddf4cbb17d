// An extension for tests only: it runs the functions that a test sends it inside VS Code's extension host.
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const vscode = require("vscode");

exports.activate = (context) => {
  const kept = {};
  const server = createServer(async (request, response) => {
    const { source, args } = await json(request);
    try {
      const value = await new Function(`return ${source}`)()({ vscode, context, kept }, ...args);
      response.end(JSON.stringify({ value }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error?.stack ?? error) }));
    }
  });
  // The first window gets the socket, and keeps it until it closes.
  server.on("error", () => server.close()).listen(process.env.PROBE_SOCKET);
  context.subscriptions.push({ dispose: () => server.close() });
};
