/** The one catalogue of apps that are known by name. The gate and the drivers both go by it. */

/** A pattern matches a whole id, name, alias or executable name, in any case. */
function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`^(?:${patterns.join("|")})$`, "i");
}

const SECRETS = anyOf(
  ".*(?:1password|onepassword|bitwarden|keepass|lastpass|dashlane|enpass|nordpass|roboform|strongbox|macpass).*",
  ".*(?:proton.?pass|keeper.?security|authenticator|authy|seahorse|kwallet|kleopatra|keychain ?access).*",
  "com\\.apple\\.Passwords.*|passwords(?: and keys)?|org\\.gnome\\.World\\.Secrets|qtpass|com\\.x8bit\\..*",
);

const SETTINGS = anyOf(
  "com\\.apple\\.(?:systempreferences|Preferences|settings\\..*|preference\\..*)|system ?(?:settings|preferences)5?",
  "gnome-control-center|org\\.gnome\\.Settings|(?:xfce4|cinnamon|mate|lxqt)-(?:settings|control-center|config).*",
  "(?:ca\\.desrt\\.)?dconf-editor|com\\.android\\.settings.*",
);

const SECURITY_PROMPTS = anyOf(
  "com\\.apple\\.(?:SecurityAgent|loginwindow|UserNotificationCenter|coreservices\\.uiagent|LocalAuthentication.*)",
  "com\\.apple\\.(?:accessibility\\.universalAccessAuthWarn|security\\..*|ScreenSaver.*)",
  ".*(?:polkit|policykit|pinentry|askpass|gcr-prompter|screensaver|kscreenlocker|xdg-desktop-portal).*",
  "com\\.(?:google\\.)?android\\.(?:permissioncontroller|packageinstaller)",
);

const DESKHAND = anyOf("(?:.*\\.)?deskhand(?:[-. ]helper)?");

const EDITORS = anyOf(
  "code(?:-insiders|-oss|-server)?|(?:vs)?codium|visual studio code.*|com\\.microsoft\\.VSCode.*|com\\.vscodium.*",
  "cursor|com\\.todesktop\\.230313mzl4w4u92|windsurf|com\\.exafunction\\..*|kiro|antigravity|trae|positron",
  "zed|dev\\.zed\\..*|sublime[_ ]?text.*|com\\.sublimetext.*|com\\.apple\\.dt\\..*|xcode|com\\.panic\\.Nova",
  "(?:com\\.)?jetbrains[.-].*|idea|pycharm.*|webstorm|android.?studio|com\\.google\\.android\\.studio|eclipse|netbeans",
  "(?:org\\.gnu\\.)?emacs.*|g?vim|nvim.*|neovide|org\\.vim\\..*|geany|(?:org\\.kde\\.)?(?:kate|kdevelop)|qtcreator",
);

/** The programs that show Deskhand's own question when no editor is open. */
const DIALOG_TOOLS = anyOf("(?:org\\.gnome\\.)?zenity|(?:org\\.kde\\.)?kdialog|xmessage|osascript");

const TERMINALS = anyOf(
  ".*terminal.*|[ux]+term|u?rxvt.*|st|foot|kitty|(?:(?:org|io)\\.)?alacritty|konsole|yakuake|tilix|terminator|guake|kgx|ptyxis",
  ".*(?:iterm2?|ghostty|wezterm(?:-gui)?|termux|androidterm)|dev\\.warp\\..*|warp|net\\.kovidgoyal\\.kitty|org\\.gnome\\.Console",
  "(?:co\\.zeit\\.)?hyper|(?:org\\.)?tabby",
);

/** Script runners, launchers and shells. */
const LAUNCHERS = anyOf(
  "com\\.apple\\.(?:ScriptEditor2|Automator|shortcuts|Spotlight)|script editor|automator|shortcuts|osascript",
  "com\\.raycast\\..*|com\\.runningwithcrayons\\..*|org\\.hammerspoon\\..*|com\\.stairways\\.keyboardmaestro.*",
  "krunner|rofi|dmenu|gmrun|xfce4-appfinder|gnome-shell|plasmashell|(?:ba|z|da|fi)?sh|idle3?",
);

/** By executable, and by bundle id those on macOS whose engine is the system's or has a name of its own. */
const BROWSERS = anyOf(
  "chrome|chromium|chromium-browser|chrome-headless-shell|headless_shell|msedge|brave|vivaldi-bin|opera|firefox(?:-bin|-esr)?",
  "com\\.apple\\.Safari(?:TechnologyPreview)?|com\\.kagi\\.kagimacOS|com\\.duckduckgo\\.macos\\.browser|company\\.thebrowser\\.(?:Browser|dia)",
);

/** Phone makers rename Android's packages, so these are known by a part of the name. */
const ANDROID_SETTINGS = anyOf(
  "(?:.*\\.)?(?:settings|securitycenter|safecenter|systemmanager|keychain|certinstaller|magisk)(?:\\..*)?",
);
/** Permissions, installs, biometrics, quick settings, accounts. */
const ANDROID_PROMPTS = anyOf(
  ".*\\.(?:permissioncontroller|packageinstaller|systemui|vpndialogs)|com\\.google\\.android\\.gms",
);
const ANDROID_SECRETS = anyOf(
  ".*(?:agilebits|callpod|samsungpass|proton\\.android\\.pass|beemdevelopment\\.aegis|twofasapp|credentialmanager|password).*",
);

const KINDS = {
  secrets: SECRETS,
  settings: SETTINGS,
  "security prompt": SECURITY_PROMPTS,
  deskhand: DESKHAND,
  editor: EDITORS,
  terminal: TERMINALS,
  launcher: LAUNCHERS,
  "dialog tool": DIALOG_TOOLS,
  browser: BROWSERS,
  "android settings": ANDROID_SETTINGS,
  "android prompt": ANDROID_PROMPTS,
  "android secrets": ANDROID_SECRETS,
};

export type KnownKind = keyof typeof KINDS;

/** Whether an id, a name or an executable's name is that of an app of one of these kinds. */
export function isKnownAs(name: string, ...kinds: KnownKind[]): boolean {
  return kinds.some((kind) => KINDS[kind].test(name));
}

export interface KnownBrowser {
  /** Bundle ids, desktop ids and executables, in lower case. */
  ids: string[];
  /** The scheme of its own pages. */
  scheme: string;
  /** Its user data directory under ~/Library/Application Support. */
  mac: string;
  /** The same under ~/.config. */
  linux?: string;
}

// biome-ignore format: a table
export const CHROMIUM_BROWSERS: KnownBrowser[] = [
  { ids: ["com.google.chrome", "google-chrome", "chrome"], scheme: "chrome", mac: "Google/Chrome", linux: "google-chrome" },
  { ids: ["com.google.chrome.beta", "google-chrome-beta"], scheme: "chrome", mac: "Google/Chrome Beta", linux: "google-chrome-beta" },
  { ids: ["com.google.chrome.canary", "google-chrome-canary"], scheme: "chrome", mac: "Google/Chrome Canary", linux: "google-chrome-canary" },
  { ids: ["org.chromium.chromium", "chromium", "chromium-browser"], scheme: "chrome", mac: "Chromium", linux: "chromium" },
  { ids: ["com.brave.browser", "brave-browser", "brave"], scheme: "brave", mac: "BraveSoftware/Brave-Browser", linux: "BraveSoftware/Brave-Browser" },
  { ids: ["com.microsoft.edgemac", "microsoft-edge", "msedge"], scheme: "edge", mac: "Microsoft Edge", linux: "microsoft-edge" },
  { ids: ["company.thebrowser.browser"], scheme: "arc", mac: "Arc/User Data" },
  { ids: ["com.operasoftware.opera", "opera"], scheme: "opera", mac: "com.operasoftware.Opera", linux: "opera" },
];

/** Apps that draw their windows with Chromium. Spotify and the newer Teams embed it by other means than Electron. */
export const ELECTRON_APPS: Record<string, string[]> = {
  Slack: ["com.tinyspeck.slackmacgap", "com.slack.slack", "slack"],
  Discord: ["com.hnc.discord", "com.discordapp.discord", "discord"],
  Cursor: ["com.todesktop.230313mzl4w4u92", "cursor"],
  "VS Code": ["com.microsoft.vscode", "com.visualstudio.code", "code"],
  Linear: ["com.linear"],
  Figma: ["com.figma.desktop"],
  Notion: ["notion.id"],
  Spotify: ["com.spotify.client", "spotify"],
  Obsidian: ["md.obsidian", "md.obsidian.obsidian", "obsidian"],
  Teams: ["com.microsoft.teams", "com.microsoft.teams2", "teams"],
  Signal: ["org.whispersystems.signal-desktop", "org.signal.signal", "signal-desktop"],
  Postman: ["com.postmanlabs.mac", "com.getpostman.postman", "postman"],
  "GitHub Desktop": ["com.github.githubclient", "github-desktop"],
  Todoist: ["com.todoist.mac.todoist", "com.todoist.todoist", "todoist"],
};
