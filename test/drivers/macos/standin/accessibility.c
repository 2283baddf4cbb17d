/* The accessibility API. An element reference has its id in n[0], its pid in n[1] and its own timeout in n[2]. */

enum {  ILLEGAL = -25201, NO_VALUE = -25212 };
static double process_timeout = 6;

static Obj *app_state(double pid) {
  char key[32];
  snprintf(key, sizeof key, "app %d", (int)pid);
  return field(world, key);
}

bool AXIsProcessTrusted(void) { LOCKED; return amount(world, "trusted"); }

bool AXIsProcessTrustedWithOptions(void *options) {
  LOCKED;
  if (amount(AS(DICTIONARY, options), "kAXTrustedCheckOptionPrompt")) tell("prompt", text("Accessibility"), NULL, NULL);
  return amount(world, "trusted");
}

void *AXUIElementCreateSystemWide(void) { LOCKED; return give(make(ELEMENT)); }
void *AXUIElementCreateApplication(int32_t pid) { LOCKED; return give(numeric(ELEMENT, amount(app_state(pid), "root"), pid, 0)); }

int32_t AXUIElementSetMessagingTimeout(void *handle, float seconds) {
  LOCKED;
  Obj *ref = AS(ELEMENT, handle);
  if (ref->n[1]) ref->n[2] = seconds;
  else process_timeout = seconds;
  return 0;
}

/* One message to the app. A hung app lets it wait until the timeout. */
static int32_t reach(Obj *ref, Obj **element) {
  if (on_main()) FAIL("an app was sent a message from the main thread");
  if (!amount(world, "trusted")) return kAXErrorAPIDisabled;
  messages++;
  for (double waited = 0; amount(app_state(ref->n[1]), "hung"); waited += 0.005) {
    if (waited >= (ref->n[2] ? ref->n[2] : process_timeout)) return kAXErrorCannotComplete;
    UNLOCKED(usleep(5000));
  }
  if (!(*element = elements[(long)ref->n[0]])) return kAXErrorInvalidUIElement;
  if (amount(*element, "AXOrphaned")) return kAXErrorCannotComplete;
  unbuilt_reads += amount(*element, "$unbuilt");
  return 0;
}
#define REACH(handle) Obj *ref = AS(ELEMENT, handle), *element; int32_t status = reach(ref, &element); if (status) return status

int32_t AXUIElementCopyMultipleAttributeValues(void *handle, void *names, uint32_t options, void *out) {
  LOCKED;
  REACH(handle);
  Obj *list = AS(ARRAY, names), *chokes = field(element, "AXChokesOn");
  if (chokes && lists(list, chokes)) return kAXErrorFailure;
  Obj *values = make(ARRAY);
  for (long i = 0; i < list->count; i++) {
    Obj *value = clone(lookup(element, AS(STRING, lend(list->items[i]))));
    push(values, value ? value : numeric(AXVALUE, kAXValueTypeAXError, i % 2 ? NO_VALUE : kAXErrorAttributeUnsupported, 0));
  }
  *(void **)out = give(values);
  return 0;
}

int32_t AXUIElementCopyAttributeValue(void *handle, void *name, void *out) {
  LOCKED;
  REACH(handle);
  Obj *chokes = field(element, "AXChokesOn");
  if (chokes && same(chokes, AS(STRING, name))) return kAXErrorFailure;
  return (*(void **)out = give(clone(lookup(element, AS(STRING, name))))) ? 0 : NO_VALUE;
}

int32_t AXUIElementGetAttributeValueCount(void *handle, void *name, void *out) {
  LOCKED;
  REACH(handle);
  Obj *list = lookup(element, AS(STRING, name));
  if (list) *(int64_t *)out = list->count;
  return list ? 0 : kAXErrorAttributeUnsupported;
}

int32_t AXUIElementCopyAttributeValues(void *handle, void *name, int64_t start, int64_t most, void *out) {
  LOCKED;
  REACH(handle);
  Obj *list = lookup(element, AS(STRING, name));
  if (!list || start >= list->count) return ILLEGAL;
  Obj *values = make(ARRAY);
  for (long i = start; i < list->count && i < start + most; i++) push(values, clone(list->items[i]));
  *(void **)out = give(values);
  return 0;
}

int32_t AXUIElementCopyActionNames(void *handle, void *out) { LOCKED; REACH(handle); *(void **)out = give(clone(field(element, "$actions"))); return 0; }

int32_t AXUIElementIsAttributeSettable(void *handle, void *name, void *out) {
  LOCKED;
  REACH(handle);
  *(uint8_t *)out = lists(field(element, "$settable"), AS(STRING, name));
  return 0;
}

int32_t _AXUIElementGetWindow(void *handle, void *out) { LOCKED; REACH(handle); return (*(uint32_t *)out = amount(element, "$window")) ? 0 : ILLEGAL; }

int32_t AXUIElementCopyElementAtPosition(void *handle, float x, float y, void *out) {
  LOCKED;
  if (!AS(ELEMENT, handle)->n[1]) {
    int32_t pid = tell("owner", number(x), number(y), NULL), top = tell("hit", number(pid), number(x), number(y));
    if (top) *(void **)out = give(numeric(ELEMENT, top, pid, 0));
    return top ? 0 : NO_VALUE;
  }
  REACH(handle);
  int32_t id = tell("hit", number(ref->n[1]), number(x), number(y));
  if (id) *(void **)out = give(numeric(ELEMENT, id, ref->n[1], 0));
  return id ? 0 : NO_VALUE;
}

int32_t AXUIElementPerformAction(void *handle, void *action) {
  LOCKED;
  REACH(handle);
  return lists(field(element, "$actions"), AS(STRING, action)) ? tell("action", keep(ref), keep(AS(STRING, action)), NULL) : kAXErrorFailure;
}

int32_t AXUIElementSetAttributeValue(void *handle, void *name, void *value) {
  LOCKED;
  REACH(handle);
  return tell("set", keep(ref), keep(AS(STRING, name)), keep(AS(ANY, value)));
}

void *AXValueCreate(uint32_t type, void *value) {
  LOCKED;
  double *d = value;
  int64_t *i = value;
  return give(type == kAXValueTypeCFRange ? numeric(AXVALUE, type, i[0], i[1]) : numeric(AXVALUE, type, d[0], d[1]));
}

uint32_t AXValueGetType(void *value) { LOCKED; return AS(AXVALUE, value)->n[0]; }

bool AXValueGetValue(void *handle, uint32_t type, void *out) {
  LOCKED;
  Obj *value = AS(AXVALUE, handle);
  if (value->n[0] != type) return false;
  if (type == kAXValueTypeAXError) *(int32_t *)out = value->n[1];
  else memcpy(out, value->n + 1, 2 * sizeof(double));
  return true;
}

/* An observer's items are its source and the names that it is subscribed to. */
int32_t AXObserverCreate(int32_t pid, void *callback, void *out) {
  LOCKED;
  Obj *observer = make(OBSERVER), *source = numeric(SOURCE, pid, 0, observer->slot);
  source->callback = callback;
  source->class = "observer";
  *(void **)out = give(push(push(observer, source), make(ARRAY)));
  return 0;
}

void *AXObserverGetRunLoopSource(void *observer) { LOCKED; return lend(AS(OBSERVER, observer)->items[0]); }

int32_t AXObserverAddNotification(void *observer, void *handle, void *name, void *context) {
  LOCKED;
  REACH(handle);
  if (is(AS(STRING, name), "AXDrawerCreated")) return -25207;
  push(AS(OBSERVER, observer)->items[1], keep(AS(STRING, name)));
  return 0;
}

/* `kind` is "observer" with a name and an element, or "tap" with an event. */
void standin_announce(const char *kind, int32_t pid, const double *value) {
  LOCKED;
  Obj *news = parse(&value);
  for (int i = 0; i < 256; i++) {
    Obj *source = sources[i];
    if (!source || source->n[0] != pid || strcmp(source->class, kind)) continue;
    if (news->type == EVENT || lists(slots[(long)source->n[2]]->items[1], news->items[0])) push(source, clone(news));
  }
  drop(news);
  pthread_cond_broadcast(&stirred);
}

static bool deliver(Obj *source) {
  if (!source->count) return false;
  Obj *news = source->items[0];
  memmove(source->items, source->items + 1, --source->count * sizeof news);
  void *callback = source->callback, *owner = lend(slots[(long)source->n[2]]);
  if (news->type == EVENT) {
    uint32_t type = amount(news, "type");
    void *event = lend(news);
    UNLOCKED(((void *(*)(void *, uint32_t, void *, void *))callback)(owner, type, event, NULL));
  } else {
    void *name = lend(news->items[0]), *element = lend(news->items[1]);
    UNLOCKED(((void (*)(void *, void *, void *, void *))callback)(owner, element, name, NULL));
  }
  drop(news);
  return true;
}
