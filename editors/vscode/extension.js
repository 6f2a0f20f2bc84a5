// Finds `onehot-lint` and starts its language server, which does everything else.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const NAME = "onehot-lint";
const [SCRIPTS, PROGRAM] = process.platform === "win32" ? ["Scripts", `${NAME}.exe`] : ["bin", NAME];
const DOCUMENTS = [
  { scheme: "file", language: "python" },
  { scheme: "untitled", language: "python" },
  // The first cell is asked for the fixes to a whole notebook, even if it is Markdown.
  { notebook: "*" },
  // A fix may edit a settings file, and must then see it as it is in the editor.
  { scheme: "file", pattern: "**/*.{yaml,yml,json,toml,ini,cfg,conf}" },
];

let client;
let restarting = Promise.resolve();

const setting = (name) => vscode.workspace.getConfiguration(NAME).get(name);

function findCommand() {
  const roots = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const environments = roots.flatMap((root) => [".venv", "venv"].map((name) => path.join(root, name, SCRIPTS)));
  const folders = [...environments, ...(process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute)];
  return setting("path") || folders.map((folder) => path.join(folder, PROGRAM)).find(fs.existsSync);
}

async function start(outputChannel) {
  const command = findCommand();
  if (!command) {
    vscode.window.showErrorMessage(`${NAME} was not found. Install it with its "editor" extra, or set ${NAME}.path.`);
    return;
  }
  const provideInlayHints = (document, range, token, next) => (setting("inlayHints") ? next(document, range, token) : []);
  client = new LanguageClient(
    NAME,
    { command, args: ["--server", ...setting("args")] },
    { documentSelector: DOCUMENTS, outputChannel, middleware: { provideInlayHints } },
  );
  await client.start();
}

async function deactivate() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

function activate(context) {
  const output = vscode.window.createOutputChannel(NAME);
  const restart = () => {
    restarting = restarting
      .then(deactivate)
      .then(() => start(output))
      .catch((error) => output.appendLine(String(error)));
  };
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand(`${NAME}.restart`, restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(NAME) && restart()),
  );
  restart();
}

module.exports = { activate, deactivate };
