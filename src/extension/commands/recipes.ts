import * as vscode from "vscode";
import { nameKey, requireName, saveCalls, startRecording, stopRecording } from "../../protocol/recipes.ts";
import { plural, quote } from "../../protocol/text.ts";
import { explain } from "../../protocol/wording.ts";
import type { Link } from "../link.ts";
import { announce, inert, say } from "../say.ts";
import type { Commands, Tools } from "./command.ts";
import { pick, pickWindow } from "./pick.ts";

function askName(title: string, link: Link): Thenable<string | undefined> {
  const validateInput = (text: string): string | vscode.InputBoxValidationMessage | undefined => {
    try {
      const name = requireName(text);
      const { recipes = [], broken = [] } = link.status.recipes ?? {};
      const old = [...recipes, ...broken].find((recipe) => nameKey(recipe.name) === nameKey(name));
      if (!old) return undefined;
      return {
        message: inert(`This replaces the recipe ${quote(old.name)}.`),
        severity: vscode.InputBoxValidationSeverity.Warning,
      };
    } catch (error) {
      return inert(explain(error));
    }
  };
  return vscode.window.showInputBox({ title, placeHolder: "Its name, such as add contact", validateInput });
}

async function record({ link }: Tools): Promise<void> {
  const address = await pickWindow("Record a Recipe In", link);
  if (address) await link.client.request(startRecording, address);
}

async function endRecording({ link }: Tools): Promise<void> {
  const recording = link.status.recipes?.recording;
  if (!recording) return say("Nothing is being recorded.");
  const keep = await pick(`${plural(recording.steps, "step")} recorded in ${inert(recording.app)}`, [
    { label: "$(save) Save as a Recipe", value: true },
    { label: "$(trash) Discard", value: false },
  ]);
  const name = keep ? await askName("Save the Recording", link) : undefined;
  if (name || keep === false) announce(await link.client.request(stopRecording, name ? { name } : null));
}

async function save({ link, inspector }: Tools, trails: number[]): Promise<void> {
  const name = await askName(`Save ${plural(trails.length, "Call")} as a Recipe`, link);
  if (name && announce(await link.client.request(saveCalls, { name, trails })))
    await inspector.show({ tab: "recipes" });
}

async function editRecipe({ link }: Tools, name: string): Promise<void> {
  const { recipes = [], broken = [] } = link.status.recipes ?? {};
  const path = [...recipes, ...broken].find((recipe) => recipe.name === name)?.path;
  if (path) await vscode.window.showTextDocument(vscode.Uri.file(path));
}

async function deleteRecipe({ link }: Tools, name: string): Promise<void> {
  const question = inert(`Delete the recipe ${quote(name)}?`);
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail: "This cannot be undone." }, "Delete")))
    return;
  const result = await link.call("recipe", { action: "forget", name });
  if (result.status === "refused") announce(result);
}

export const RECIPE_COMMANDS: Commands = {
  record,
  stopRecording: endRecording,
  saveCalls: save,
  editRecipe,
  deleteRecipe,
};
