import { plainHover } from "../action/planners/click.ts";
import { singleInput, type Verb } from "../job.ts";
import { isControl } from "../locate/match.ts";
import { resolve } from "../locate/resolve.ts";

export const hover: Verb<"hover"> = (args) =>
  singleInput(
    args,
    "move the pointer in it",
    (admitted, after, context) => resolve(admitted, args.target, { after, prefer: isControl }, context),
    plainHover,
  );
