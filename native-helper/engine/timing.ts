/** Every length of time that the engine goes by, in ms. A toolkit's own delay is its driver's to report. */

import { LIMITS } from "../../src/protocol/limits.ts";
import type { VerbName } from "../../src/protocol/verbs.ts";

// Calls

export const DEADLINE_MS = 10_000;
export const VERB_DEADLINES_MS: Partial<Record<VerbName, number>> = {
  open: 60_000,
  script: 30_000,
  install: 180_000,
  batch: LIMITS.timeout,
  recipe: LIMITS.timeout,
};
/** Added to the deadline for each character that is typed as a key. */
export const KEYSTROKE_MS = 10;
/** A phone's tools take seconds where a desktop takes milliseconds, so its calls get this much longer. */
export const DEVICE_MS = 30_000;
export const DEVICE_KEYSTROKE_MS = 20;
/** For putting focus and pointer back after an input. */
export const RELEASE_MS = 2_000;
/** A window whose content takes longer to answer is taken to hang. */
export const HUNG_MS = 1_500;

// Waiting for a target

/** An app may enable the next control this long after the previous input. */
export const ENABLE_MS = 500;
/** An app that updates a menu only as it opens works out what is enabled some tenths of a second after a command. */
export const MENU_UPDATE_MS = 1_200;
/** How long a quiet app is given to show a missing target. */
export const ARRIVAL_GRACE_MS = 250;
/** How long after a change, or after the session's last input, the target may still appear. */
export const ARRIVAL_FOLLOW_UP_MS = 900;
export const ARRIVAL_LIMIT_MS = 3_000;
export const ARRIVAL_REREAD_MS = 60;
/** How long after the toolkit's own delay the rows of a scrolled list are waited for. */
export const NEW_ROWS_MS = 200;
export const NEW_ROWS_REREAD_MS = 20;

// Assertions

export const EXPECT_MS = 5_000;
/** Some changes are never signalled, so a wait reads again at least this often. */
export const ASSERTION_REREAD_MS = 500;
/** The same where the app draws, since no change of pixels is signalled. */
export const ASSERTION_REDRAW_MS = 100;
/** After a signal, an assertion waits for a pause this long, and no longer than the limit, before it reads. */
export const ASSERTION_QUIET_MS = 5;
export const ASSERTION_QUIET_LIMIT_MS = 30;
/** Kept back from the call's deadline for an assertion's last read. */
export const ASSERTION_RESERVE_MS = 500;

// Settling

/** A pause this long between signals ends a burst. */
export const QUIET_MS = 3;
export const BURST_LIMIT_MS = 150;
/** How long after the toolkit's own delay a reaction still counts as prompt. */
export const PROMPT_MS = 150;
/** How long after the toolkit's own delay an effect is waited for. */
export const PATIENCE_MS = 1_000;
/** How long the real effect may take after a menu has closed or a control has greyed out. */
export const FOLLOW_UP_MS = 600;
/** For this long, an input that showed no effect may be the cause of what comes late after the next one. */
export const OVERDUE_MS = 3_000;
/** How long the work that a traced input started is waited for. */
export const TRACE_PATIENCE_MS = 3_000;
/** A toggle may flip back once the app has had its say. */
export const TOGGLE_HOLD_MS = 250;
/** An app that has just been met may undo a value after a moment. */
export const FIRST_CONTACT_MS = 250;
/** Kept back from the call's deadline for the last read. */
export const SETTLE_RESERVE_MS = 200;
/** The most that looking for an earlier action's late effects may add to a call. */
export const LATE_READ_MS = 500;

// The noise model

/** A clock ticks once a second, so an element that has kept still for longer than this is no clock or counter. */
export const CLOCK_TICK_MS = 1_100;
/** A change that is slow to follow the input could be a slower poller's, and needs this longer silence. */
export const SLOW_POLLER_MS = 3_200;
/** Changes this close together are one event. */
export const BURST_MS = 80;
/** An element that changes by itself at least this often is self-updating. */
export const SELF_UPDATING_MS = 5_500;
/** How long a change that nobody asked for counts against an element. */
export const NOISE_MEMORY_MS = 130_000;
/** How long an app must have kept still for a change that came late to count, and how long for each ms of the delay. */
export const CALM_MS = 8_000;
export const CALM_PER_DELAY = 100;
/** A change this close to the handling of an input needs no such stillness, even in an app that has just been met. */
export const AT_ONCE_MS = 30;
/** An app that has changed by itself three times within this is restless. */
export const RESTLESS_MS = 30_000;
/** For this long after an input's effect, what else changes is put down to that input. */
export const AFTERMATH_MS = 900;
/** How long the user's own input may take to show. */
export const USER_EFFECT_MS = 1_500;
/** Changes whose delays after an input differ by less than this came as soon as each other. */
export const SAME_DELAY_MS = 25;
/** Monitoring ends this long after the last call about an app, so that an idle helper hears nothing. */
export const MONITOR_LINGER_MS = 120_000;
/** An app whose effects are traced is monitored only while something waits on it. */
export const TRACED_LINGER_MS = 1_000;
export const MONITOR_START_MS = 10_000;
/** How often an app that signals nothing is read. */
export const POLL_MS = 150;

// Pixels

export const FRAME_MS = 40;
/** How long hovering and activation are given to finish changing a window's looks. */
export const CALMING_MS = 400;
export const PIXEL_PROMPT_MS = 200;
export const PIXEL_LIMIT_MS = 4_600;
/** Kept back from the call's deadline for reading the text that changed. */
export const OCR_RESERVE_MS = 1_500;
/** Longer than the tick of a clock, as frames show it. */
export const STILL_MS = 1_250;
/** A region that has answered an input before only has to finish changing. */
export const BRIEF_STILL_MS = 90;
export const PIXEL_MEMORY_MS = 120_000;
/** Stored screenshots are compressed after this long without a new one, and dropped after the next. */
export const SCREENSHOT_COMPACT_MS = 1_500;
export const SCREENSHOT_KEPT_MS = 30 * 60_000;

// Verbs

export const DRAG_MS = 300;
export const WINDOW_POLL_MS = 60;
/** How long an app that has closed its windows is given to exit. */
export const EXIT_MS = 5_000;
export const EXIT_POLL_MS = 15;
/** How long a running app is given to show what it was asked to open. */
export const SHOW_MS = 4_000;
/** A reading this young still serves as the first snapshot of a page. */
export const RECENT_MS = 100;

// Started programs

/** How long a new window gets to have content. */
export const TREE_MS = 3_000;
/** A program that has printed an address and then nothing for this long is taken to be a server with no window. */
export const SERVER_QUIET_MS = 1_500;
/** Kept back from the call's deadline for saying how far the program has got. */
export const START_RESERVE_MS = 3_000;
/** How long after its windows have gone a program's end is waited for. */
export const CRASH_MS = 500;
/** How long after its end a program's output is waited for. Its children may keep the pipes open. */
export const LAST_OUTPUT_MS = 100;
/** What a program has printed this long before its last line may say why it ended. */
export const LAST_WORDS_MS = 2_000;
/** How long a program that is asked to end gets before it is killed. */
export const TERMINATE_MS = 3_000;
