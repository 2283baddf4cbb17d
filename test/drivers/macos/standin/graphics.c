/* Core Graphics and the keyboard layout. An event is a dictionary, with each numbered field under its number. */

static CGRect rect_of(Obj *d) { return (CGRect){{amount(d, "x"), amount(d, "y")}, {amount(d, "width"), amount(d, "height")}}; }
static Obj *display(uint32_t id) { return field(world, "displays")->items[id - 1]; }

int32_t CGGetActiveDisplayList(uint32_t most, void *ids, void *count) {
  LOCKED;
  uint32_t n = 0;
  for (; n < most && n < field(world, "displays")->count; n++) ((uint32_t *)ids)[n] = n + 1;
  *(uint32_t *)count = n;
  return 0;
}

CGRect CGDisplayBounds(uint32_t id) { LOCKED; return rect_of(display(id)); }
uint32_t CGDisplayMirrorsDisplay(uint32_t id) { LOCKED; return amount(display(id), "mirrors"); }
void *CGDisplayCopyDisplayMode(uint32_t id) { LOCKED; return give(numeric(MODE, amount(display(id), "width"), amount(display(id), "scale"), 0)); }
uint64_t CGDisplayModeGetWidth(void *mode) { LOCKED; return AS(MODE, mode)->n[0]; }
uint64_t CGDisplayModeGetPixelWidth(void *mode) { LOCKED; return AS(MODE, mode)->n[0] * AS(MODE, mode)->n[1]; }
void *CGWindowListCopyWindowInfo(uint32_t options, uint32_t window) {
  LOCKED;
  return give(clone(field(world, options == kCGWindowListOptionAll ? "all windows" : "windows")));
}
int32_t CGSMainConnectionID(void) { return 77; }
void *CGSCopySpacesForWindows(int32_t connection, int32_t mask, void *windows) {
  LOCKED;
  if (connection != 77 || mask != 6) FAIL("only the other Spaces of the main connection are modelled");
  Obj *spaces = make(ARRAY), *elsewhere = field(world, "on other spaces");
  for (long i = 0; i < elsewhere->count; i++)
    if (elsewhere->items[i]->n[0] == AS(ARRAY, windows)->items[0]->n[0]) push(spaces, number(2));
  return give(spaces);
}
bool CGRectMakeWithDictionaryRepresentation(void *d, void *out) { LOCKED; *(CGRect *)out = rect_of(AS(DICTIONARY, d)); return true; }
void *CGSessionCopyCurrentDictionary(void) { LOCKED; return give(clone(field(world, "session"))); }
bool CGPreflightScreenCaptureAccess(void) { LOCKED; return amount(world, "recording"); }
bool CGRequestScreenCaptureAccess(void) { LOCKED; tell("prompt", text("Screen Recording"), NULL, NULL); return amount(world, "recording"); }

static Obj *at(Obj *event, CGPoint point) { return put(put(event, "x", number(point.x)), "y", number(point.y)); }

/* As on a Mac, a new event starts with modifiers that it was not given. */
static Obj *event_of(uint32_t type) {
  Obj *event = put(put(make(EVENT), "type", number(type)), "flags", number(kCGEventFlagMaskCommand));
  return at(event, rect_of(field(world, "pointer")).origin);
}

static const char *field_name(uint32_t index) {
  static char name[16];
  snprintf(name, sizeof name, "%u", index);
  return name;
}

void *CGEventCreate(void *source) { LOCKED; return give(event_of(0)); }
void *CGEventCreateKeyboardEvent(void *source, uint16_t code, bool down) { LOCKED; return give(put(event_of(down ? 10 : 11), "9", number(code))); }
void *CGEventCreateMouseEvent(void *source, uint32_t type, CGPoint point, uint32_t button) { LOCKED; return give(put(at(event_of(type), point), "3", number(button))); }

void *CGEventCreateScrollWheelEvent2(void *source, uint32_t units, uint32_t wheels, int32_t up, int32_t left, int32_t third) {
  LOCKED;
  return give(put(put(event_of(22), "up", number(up)), "left", number(wheels > 1 ? left : 0)));
}

void CGEventKeyboardSetUnicodeString(void *event, uint64_t length, void *chars) { LOCKED; put(AS(EVENT, event), "text", characters(STRING, chars, length > 20 ? 20 : length)); }
void CGEventSetFlags(void *event, uint64_t flags) { LOCKED; put(AS(EVENT, event), "flags", number(flags)); }
uint64_t CGEventGetFlags(void *event) { LOCKED; return amount(AS(EVENT, event), "flags"); }
void CGEventSetIntegerValueField(void *event, uint32_t index, int64_t value) { LOCKED; put(AS(EVENT, event), field_name(index), number(value)); }
int64_t CGEventGetIntegerValueField(void *event, uint32_t index) { LOCKED; return amount(AS(EVENT, event), field_name(index)); }
void CGEventSetLocation(void *event, CGPoint point) { LOCKED; at(AS(EVENT, event), point); }
CGPoint CGEventGetLocation(void *event) { LOCKED; return rect_of(AS(EVENT, event)).origin; }
void CGEventSetWindowLocation(void *event, CGPoint point) { LOCKED; put(AS(EVENT, event), "inWindow", at(make(DICTIONARY), point)); }
void CGEventPost(uint32_t tap, void *event) { LOCKED; tell("event", number(0), keep(AS(EVENT, event)), NULL); }
void CGEventPostToPid(int32_t pid, void *event) { LOCKED; tell("event", number(pid), keep(AS(EVENT, event)), NULL); }
int32_t CGWarpMouseCursorPosition(CGPoint point) { LOCKED; return tell("warp", number(point.x), number(point.y), NULL); }
int32_t CGAssociateMouseAndMouseCursorPosition(int32_t connected) { return 0; }
bool CGEventSourceButtonState(int32_t state, uint32_t button) { LOCKED; return amount(field(world, "user"), "button"); }
uint64_t CGEventSourceFlagsState(int32_t state) { LOCKED; return amount(field(world, "user"), "flags"); }
double CGEventSourceSecondsSinceLastEventType(int32_t state, uint32_t type) { LOCKED; return amount(field(world, "user"), "idle"); }

void *CGEventTapCreateForPid(int32_t pid, uint32_t place, uint32_t options, uint64_t mask, void *callback, void *context) {
  LOCKED;
  if (options != kCGEventTapOptionListenOnly) FAIL("a tap could hold up the user's input");
  if (!amount(world, "monitoring")) return NULL;
  Obj *port = numeric(PORT, pid, 0, 0);
  port->callback = callback;
  return give(port);
}

void CGEventTapEnable(void *port, bool on) { LOCKED; AS(PORT, port); }
void CFMachPortInvalidate(void *port) { LOCKED; AS(PORT, port); }

void *CFMachPortCreateRunLoopSource(void *allocator, void *handle, int64_t order) {
  LOCKED;
  Obj *port = AS(PORT, handle), *source = numeric(SOURCE, port->n[0], 0, port->slot);
  source->callback = port->callback;
  source->class = "tap";
  return give(source);
}

static void *input_source(const char *which) {
  if (!on_main()) FAIL("the keyboard layout was asked for off the main thread");
  Obj *source = clone(field(world, which));
  source->type = INPUT;
  return give(source);
}

void *TISCopyCurrentKeyboardInputSource(void) { LOCKED; return input_source("input source"); }
void *TISCopyCurrentASCIICapableKeyboardLayoutInputSource(void) { LOCKED; return input_source("layout"); }
void *TISGetInputSourceProperty(void *source, void *key) { LOCKED; return lend(lookup(AS(INPUT, source), AS(STRING, key))); }
uint8_t LMGetKbdType(void) { return 40; }
bool IsSecureEventInputEnabled(void) { return false; }

/* A layout is five rows of 128 characters: plain, Shift, Option, both, and Command. */
int32_t UCKeyTranslate(void *layout, uint16_t code, uint16_t action, uint32_t modifiers, uint32_t keyboard, uint32_t options,
                       void *dead, uint64_t most, void *length, void *out) {
  if (modifiers > 0xff) FAIL("Carbon modifiers are passed shifted right by 8");
  int row = modifiers & cmdKey >> 8 ? 4 : !!(modifiers & shiftKey >> 8) + 2 * !!(modifiers & optionKey >> 8);
  *(uint64_t *)length = (*(uint16_t *)out = ((uint16_t *)layout)[row * 128 + code]) != 0;
  return 0;
}
