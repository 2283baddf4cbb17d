import { Problem } from "../../../src/protocol/errors.ts";
import { traitsOf } from "../../../src/protocol/known-clients.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { grid } from "../../../src/protocol/rect.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { type Encoding, encode, encodingOf, fitted } from "../../imaging/encode.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";
import { type Screenshot, storedScreenshot, storeScreenshot } from "../pixels/screenshot/store.ts";
import { type Subject, screenSubject, windowSubject } from "../pixels/screenshot/subject.ts";

type Request = Args<"screenshot">;

/** Arguments that exclude each other. */
const CONFLICTS: [keyof Request, (keyof Request)[]][] = [
  ["tile", ["target", "display", "region", "tiles", "marks", "ocr"]],
  ["display", ["app"]],
  ["target", ["region"]],
  ["full", ["region", "marks", "ocr", "tile"]],
];

function validate(args: Request): void {
  for (const [name, others] of CONFLICTS) {
    const other = others.find((each) => args[name] && args[each]);
    if (other)
      throw new Problem("bad-arguments", `${name} and ${other} cannot both be given`, { next: "Leave one out." });
  }
  const orphan = (["window", "target", "marks", "full"] as const).find((name) => args[name] && !args.app && !args.tile);
  if (orphan) throw new Problem("bad-arguments", `${orphan} needs app`, { next: "Name the app." });
}

function parseRegion(text: string): Rect {
  const numbers = text.split(",").map((each) => (/^\s*-?\d+(?:\.\d+)?\s*$/.test(each) ? Number(each) : Number.NaN));
  const [x = 0, y = 0, width = 0, height = 0] = numbers;
  if (numbers.length === 4 && numbers.every(Number.isFinite) && width >= 1 && height >= 1)
    return { x, y, width, height };
  throw new Problem("bad-arguments", `${quote(text)} is not a region`, {
    next: "Give x,y,width,height, such as 0,0,400,300.",
  });
}

function parseGrid(text: string): [columns: number, rows: number] {
  const [columns = 0, rows = 0] = /^\s*(\d+)\s*[x×]\s*(\d+)\s*$/i.exec(text)?.slice(1).map(Number) ?? [];
  if (columns * rows >= 1 && columns * rows <= LIMITS.tiles) return [columns, rows];
  throw new Problem("bad-arguments", `${quote(text)} is not a grid of 1 to ${LIMITS.tiles} tiles`, {
    next: "Give columns and rows, such as 3x2.",
  });
}

async function present(picture: Screenshot, asAsked: boolean, context: CallContext): Promise<Outcome> {
  const { id, part, encoding, captured } = picture;
  const { shot, marks, subject } = captured;
  context.call.step("encoding the picture");
  const { width, height, ...encoded } = await context.call.race(encode(shot.image, encoding, { part, marks, asAsked }));
  storeScreenshot(picture);
  return {
    status: "ok",
    summary: `${id}, ${width}x${height}, of ${subject}; its pixels are targets, as in ${id}@${width >> 1},${height >> 1}`,
    data: { id, width, height, ...encoded },
  };
}

function fetchTile(name: string, args: Request, context: CallContext): Promise<Outcome> {
  const { access, session, ids } = context;
  if (!/^s\d+$/.test(name)) {
    throw new Problem("bad-arguments", `${quote(name)} is not a tile's id`, {
      next: "Ask for tiles, and give one of the ids listed.",
    });
  }
  const tile = storedScreenshot(name, session);
  const { source } = tile.captured;
  const windows = Array.isArray(source) ? source.flatMap(({ window }) => window ?? []) : [source];
  if (!windows.every((window) => access.shows(window))) {
    throw new Problem("denied", `what ${name} shows is no longer approved`, { next: "Take a new screenshot." });
  }
  const encoding = encodingOf({ ...(args.preset ? { limit: tile.encoding.limit } : tile.encoding), ...args });
  const size = fitted(tile.part, encoding);
  // An id stands for one scale, so that its points never change their meaning.
  const id = size.width === tile.size.width && size.height === tile.size.height ? tile.id : ids.next("s");
  return present({ ...tile, id, size, encoding }, false, context);
}

function manifest(
  { captured, part }: Subject,
  [columns, rows]: [number, number],
  encoding: Encoding,
  context: CallContext,
): Outcome {
  if (part.width < columns || part.height < rows) {
    throw new Problem("bad-arguments", `the picture is only ${part.width}x${part.height}`, {
      next: "Ask for fewer tiles.",
    });
  }
  const tiles = grid(part, columns, rows).map((piece, index) => {
    const id = context.ids.next("s");
    const size = fitted(piece, encoding);
    storeScreenshot({ id, session: context.session, captured, part: piece, size, encoding });
    const covers = { ...piece, x: piece.x - part.x, y: piece.y - part.y };
    return { id, row: Math.floor(index / columns) + 1, column: (index % columns) + 1, ...size, covers };
  });
  const lines = tiles.map(
    ({ id, row, column, width, height, covers }) =>
      `${id} row ${row} column ${column}, ${width}x${height}, covers ${covers.x},${covers.y},${covers.width},${covers.height}`,
  );
  return {
    status: "ok",
    summary: `${plural(tiles.length, "tile")} of ${captured.subject}, ${part.width}x${part.height} in all`,
    data: { lines, tiles },
    next: "Fetch one by giving its id as tile.",
  };
}

export const screenshot: Verb<"screenshot"> = (args, context) => {
  validate(args);
  const { app, tile } = args;
  const intent = "see its window";
  if (tile) return { kind: "app-read", intent, read: () => fetchTile(tile.trim(), args, context) };
  const tiles = args.tiles === undefined ? undefined : parseGrid(args.tiles);
  const region = args.region === undefined ? undefined : parseRegion(args.region);
  const encoding = encodingOf({ ...args, limit: traitsOf(context.session.client).picture });
  const direct = encoding.format === "jpeg" && !tiles && !args.marks && !args.ocr && !args.target && !region;
  const hint = { format: direct ? "jpeg" : "png", quality: encoding.quality, full: args.full } as const;
  const show = async (subject: Subject): Promise<Outcome> => {
    const { captured, part, lines, evidence } = subject;
    const picture = { session: context.session, captured, part, size: fitted(part, encoding), encoding };
    const outcome = tiles
      ? manifest(subject, tiles, encoding, context)
      : await present({ ...picture, id: context.ids.next("s") }, captured.hint !== undefined, context);
    return { ...outcome, evidence, data: { ...outcome.data, lines: [...(outcome.data?.lines ?? []), ...lines] } };
  };
  return app === undefined
    ? { kind: "app-read", intent, read: () => screenSubject({ ...args, region }, context).then(show) }
    : {
        kind: "window-read",
        window: { ...args, app },
        intent,
        read: (admitted) => windowSubject(admitted, { ...args, region }, hint, context).then(show),
      };
};
