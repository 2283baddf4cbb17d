import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { grid } from "../../../src/protocol/rect.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { type Encoding, encode, encodingOf, fitted } from "../../imaging/encode.ts";
import type { Handler, Scope } from "../scope.ts";
import { type Kept, keep, kept } from "../sight/album.ts";
import { exposeScreen, exposeWindow, type Taken } from "../sight/expose.ts";

type Request = Args<"screenshot">;

/** Arguments that exclude each other. */
const CONFLICTS: [keyof Request, (keyof Request)[]][] = [
  ["tile", ["target", "display", "region", "tiles", "marks", "ocr"]],
  ["display", ["app"]],
  ["target", ["region"]],
];

function validate(args: Request): void {
  for (const [name, others] of CONFLICTS) {
    const other = others.find((each) => args[name] && args[each]);
    if (other)
      throw new Problem("bad-arguments", `${name} and ${other} cannot both be given`, { next: "Leave one out." });
  }
  const orphan = (["window", "target", "marks"] as const).find((name) => args[name] && !args.app && !args.tile);
  if (orphan) throw new Problem("bad-arguments", `${orphan} needs app`, { next: "Name the app." });
}

function parseGrid(text: string): [columns: number, rows: number] {
  const [columns = 0, rows = 0] = /^\s*(\d+)\s*[x×]\s*(\d+)\s*$/i.exec(text)?.slice(1).map(Number) ?? [];
  if (columns * rows >= 1 && columns * rows <= LIMITS.tiles) return [columns, rows];
  throw new Problem("bad-arguments", `${quote(text)} is not a grid of 1 to ${LIMITS.tiles} tiles`, {
    next: "Give columns and rows, such as 3x2.",
  });
}

async function deliver(picture: Kept, asAsked: boolean, scope: Scope): Promise<Outcome> {
  const { id, part, encoding, exposure } = picture;
  const { shot, marks, subject } = exposure;
  scope.call.step("encoding the picture");
  const { width, height, ...encoded } = await scope.call.race(encode(shot.image, encoding, { part, marks, asAsked }));
  keep(picture);
  return {
    status: "ok",
    summary: `${id}, ${width}x${height}, of ${subject}; its pixels are targets, as in ${id}@${width >> 1},${height >> 1}`,
    data: { id, width, height, ...encoded },
  };
}

function fetchTile(name: string, args: Request, scope: Scope): Promise<Outcome> {
  const { gate, session, ids } = scope;
  if (!/^s\d+$/.test(name)) {
    throw new Problem("bad-arguments", `${quote(name)} is not a tile's id`, {
      next: "Ask for tiles, and give one of the ids listed.",
    });
  }
  const tile = kept(name, session);
  const { source } = tile.exposure;
  const windows = Array.isArray(source) ? source.flatMap(({ window }) => window ?? []) : [source];
  if (!windows.every((window) => gate.shows(session, window))) {
    throw new Problem("denied", `what ${name} shows is no longer approved`, { next: "Take a new screenshot." });
  }
  const encoding = encodingOf(args.preset ? args : { ...tile.encoding, ...args });
  const size = fitted(tile.part, encoding);
  // An id stands for one scale, so that its points never change their meaning.
  const id = size.width === tile.size.width && size.height === tile.size.height ? tile.id : ids.next("s");
  return deliver({ ...tile, id, size, encoding }, false, scope);
}

function manifest(
  { exposure, part }: Taken,
  [columns, rows]: [number, number],
  encoding: Encoding,
  scope: Scope,
): Outcome {
  if (part.width < columns || part.height < rows) {
    throw new Problem("bad-arguments", `the picture is only ${part.width}x${part.height}`, {
      next: "Ask for fewer tiles.",
    });
  }
  const tiles = grid(part, columns, rows).map((piece, index) => {
    const id = scope.ids.next("s");
    const size = fitted(piece, encoding);
    keep({ id, session: scope.session, exposure, part: piece, size, encoding });
    const covers = { ...piece, x: piece.x - part.x, y: piece.y - part.y };
    return { id, row: Math.floor(index / columns) + 1, column: (index % columns) + 1, ...size, covers };
  });
  const lines = tiles.map(
    ({ id, row, column, width, height, covers }) =>
      `${id} row ${row} column ${column}, ${width}x${height}, covers ${covers.x},${covers.y},${covers.width},${covers.height}`,
  );
  return {
    status: "ok",
    summary: `${plural(tiles.length, "tile")} of ${exposure.subject}, ${part.width}x${part.height} in all`,
    data: { lines, tiles },
    next: "Fetch one by giving its id as tile.",
  };
}

export const screenshot: Handler<"screenshot"> = async (args, scope) => {
  validate(args);
  if (args.tile) return fetchTile(args.tile.trim(), args, scope);
  const tiles = args.tiles === undefined ? undefined : parseGrid(args.tiles);
  const encoding = encodingOf(args);
  const { app } = args;
  const direct = encoding.format === "jpeg" && !tiles && !args.marks && !args.ocr && !args.target && !args.region;
  const hint = direct ? ({ format: "jpeg", quality: encoding.quality } as const) : undefined;
  const taken = await (app === undefined ? exposeScreen(args, scope) : exposeWindow({ ...args, app }, hint, scope));
  const { exposure, part, lines, evidence } = taken;
  const picture = { session: scope.session, exposure, part, size: fitted(part, encoding), encoding };
  const outcome = tiles
    ? manifest(taken, tiles, encoding, scope)
    : await deliver({ ...picture, id: scope.ids.next("s") }, exposure.hint !== undefined, scope);
  return { ...outcome, evidence, data: { ...outcome.data, lines: [...(outcome.data?.lines ?? []), ...lines] } };
};
