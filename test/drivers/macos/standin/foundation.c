/* Core Foundation and Security. */

#define TYPE_ID(name, type) uint64_t name##GetTypeID(void) { return type; }
TYPE_ID(CFString, STRING) TYPE_ID(CFNumber, NUMBER) TYPE_ID(CFBoolean, BOOLEAN) TYPE_ID(CFArray, ARRAY)
TYPE_ID(CFDictionary, DICTIONARY) TYPE_ID(CFURL, URL) TYPE_ID(CFDate, DATE) TYPE_ID(CFAttributedString, ATTRIBUTED)
TYPE_ID(AXUIElement, ELEMENT) TYPE_ID(AXValue, AXVALUE)

uint64_t CFGetTypeID(void *o) { LOCKED; return AS(ANY, o)->type; }
void *CFRetain(void *o) { LOCKED; return give(keep(AS(ANY, o))); }

void CFRelease(void *handle) {
  LOCKED;
  Obj *o = AS(ANY, handle);
  if (o->held-- == 0) FAIL("CFRelease was given an object that the caller does not own");
  held--;
  drop(o);
}

/* Neighbours collide, and the result does not fit a double. */
uint64_t CFHash(void *o) { LOCKED; return 1ULL << 62 | (uint64_t)AS(ELEMENT, o)->n[0] / 2; }
bool CFEqual(void *a, void *b) { LOCKED; return AS(ELEMENT, a)->n[0] == AS(ELEMENT, b)->n[0]; }

static void check_range(CFRange range, long length) {
  if (range.location < 0 || range.length < 0 || range.location + range.length > length) FAIL("a range is out of bounds");
}

void *CFStringCreateWithCharacters(void *allocator, void *chars, int64_t length) { LOCKED; return give(characters(STRING, chars, length)); }
int64_t CFStringGetLength(void *s) { LOCKED; return AS(STRING, s)->length; }

void CFStringGetCharacters(void *s, CFRange range, void *out) {
  LOCKED;
  check_range(range, AS(STRING, s)->length);
  memcpy(out, AS(STRING, s)->chars + range.location, range.length * 2);
}

void *CFAttributedStringGetString(void *s) { LOCKED; return lend(AS(ATTRIBUTED, s)->items[0]); }
bool CFBooleanGetValue(void *b) { LOCKED; return AS(BOOLEAN, b)->n[0]; }
double CFDateGetAbsoluteTime(void *d) { LOCKED; return AS(DATE, d)->n[0]; }

void *CFNumberCreate(void *allocator, int64_t type, void *value) {
  LOCKED;
  if (type == kCFNumberSInt32Type) return give(number(*(int32_t *)value));
  if (type != kCFNumberDoubleType) FAIL("only doubles and 32-bit integers are modelled");
  return give(number(*(double *)value));
}

bool CFNumberGetValue(void *n, int64_t type, void *out) {
  LOCKED;
  if (type != kCFNumberDoubleType) FAIL("only doubles are modelled");
  *(double *)out = AS(NUMBER, n)->n[0];
  return true;
}

void *CFArrayCreate(void *allocator, void *values, int64_t count, void *callbacks) {
  LOCKED;
  if (callbacks != kCFTypeArrayCallBacks) FAIL("an array's callbacks are passed by address");
  Obj *array = make(ARRAY);
  for (long i = 0; i < count; i++) push(array, keep(AS(ANY, ((void **)values)[i])));
  return give(array);
}

int64_t CFArrayGetCount(void *array) { LOCKED; return AS(ARRAY, array)->count; }

void CFArrayGetValues(void *handle, CFRange range, void *out) {
  LOCKED;
  Obj *array = AS(ARRAY, handle);
  check_range(range, array->count);
  for (long i = 0; i < range.length; i++) ((void **)out)[i] = lend(array->items[range.location + i]);
}

void *CFDictionaryCreate(void *allocator, void *keys, void *values, int64_t count, void *for_keys, void *for_values) {
  LOCKED;
  if (for_keys != kCFTypeDictionaryKeyCallBacks || for_values != kCFTypeDictionaryValueCallBacks) FAIL("a dictionary's callbacks are passed by address");
  Obj *d = make(DICTIONARY);
  for (long i = 0; i < count; i++) push(push(d, keep(AS(STRING, ((void **)keys)[i]))), keep(AS(ANY, ((void **)values)[i])));
  return give(d);
}

void *CFDictionaryGetValue(void *d, void *key) { LOCKED; return lend(lookup(AS(DICTIONARY, d), AS(STRING, key))); }

/* Data keeps its length in bytes in n[0]. */
void *CFDataCreate(void *allocator, void *bytes, int64_t length) {
  LOCKED;
  Obj *data = characters(DATA, NULL, length / 2 + 1);
  memcpy(data->chars, bytes, length);
  data->n[0] = length;
  return give(data);
}

int64_t CFDataGetLength(void *data) { LOCKED; return AS(DATA, data)->n[0]; }
void *CFDataGetBytePtr(void *data) { LOCKED; return AS(DATA, data)->chars; }

void CFDataGetBytes(void *data, CFRange range, void *out) {
  LOCKED;
  check_range(range, AS(DATA, data)->n[0]);
  memcpy(out, (char *)AS(DATA, data)->chars + range.location, range.length);
}

void *CFURLCreateWithFileSystemPath(void *allocator, void *path, int64_t style, bool folder) { LOCKED; return give(push(make(URL), keep(AS(STRING, path)))); }
void *CFURLCopyAbsoluteURL(void *url) { LOCKED; return give(clone(AS(URL, url))); }
void *CFURLGetString(void *url) { LOCKED; return lend(AS(URL, url)->items[0]); }

/* What the world knows of a file goes by its name, so that a copy is known too. */
static Obj *about(const char *table, Obj *url, Type type) {
  Obj *path = url->items[0];
  long start = path->length;
  while (start > 0 && path->chars[start - 1] != '/') start--;
  Obj *name = characters(STRING, path->chars + start, path->length - start), *found = clone(lookup(field(world, table), name));
  drop(name);
  if (found) found->type = type;
  return found;
}

/* A read of a guarded folder blocks for as long as its prompt shows. */
void *CFBundleCreate(void *allocator, void *url) {
  LOCKED;
  if (amount(world, "guarding")) while (tell("read", keep(AS(URL, url)->items[0]), NULL, NULL)) UNLOCKED(usleep(20000));
  return give(about("bundles", AS(URL, url), BUNDLE));
}
void *CFBundleGetValueForInfoDictionaryKey(void *bundle, void *key) { LOCKED; return lend(lookup(AS(BUNDLE, bundle), AS(STRING, key))); }

int32_t SecStaticCodeCreateWithPath(void *url, uint32_t flags, void *out) {
  LOCKED;
  return (*(void **)out = give(about("signatures", AS(URL, url), CODE))) ? 0 : -67068;
}

int32_t SecCodeCopySigningInformation(void *code, uint32_t flags, void *out) {
  LOCKED;
  Obj *information = flags & kSecCSSigningInformation ? clone(AS(CODE, code)) : make(ANY);
  information->type = DICTIONARY;
  *(void **)out = give(information);
  return 0;
}

int32_t SecRequirementCreateWithString(void *source, uint32_t flags, void *out) {
  LOCKED;
  *(void **)out = give(push(make(REQUIREMENT), keep(AS(STRING, source))));
  return 0;
}

int32_t SecStaticCodeCheckValidity(void *code, uint32_t flags, void *requirement) {
  LOCKED;
  return lists(field(AS(CODE, code), "meets"), AS(REQUIREMENT, requirement)->items[0]) ? 0 : -67050;
}

/*
 * Run loops. A source's items are what waits to be delivered, n[0] is its pid, n[1] its loop and n[2] its owner.
 * A loop's n[0] says that it runs and n[1] that it was stopped.
 */
static __thread Obj *loop;
static Obj *sources[256];
static bool deliver(Obj *source);

static Obj *current_loop(void) { return loop ? loop : (loop = make(LOOP)); }
void *CFRunLoopGetCurrent(void) { LOCKED; return lend(current_loop()); }

static void replace_source(Obj *old, Obj *new) {
  int i = 0;
  while (i < 256 && sources[i] != old) i++;
  if (i == 256) FAIL("a run loop source was removed twice, or there are too many");
  sources[i] = keep(new);
  drop(old);
}

void CFRunLoopAddSource(void *to, void *source, void *mode) {
  LOCKED;
  if (mode != kCFRunLoopDefaultMode) FAIL("a source was added in an unknown mode");
  AS(SOURCE, source)->n[1] = AS(LOOP, to)->slot;
  replace_source(NULL, AS(SOURCE, source));
}

void CFRunLoopRemoveSource(void *from, void *source, void *mode) { LOCKED; AS(LOOP, from); replace_source(AS(SOURCE, source), NULL); }

/* As on a Mac, stopping a loop that is not running does nothing. */
void CFRunLoopStop(void *handle) {
  LOCKED;
  Obj *target = AS(LOOP, handle);
  target->n[1] = target->n[0];
  pthread_cond_broadcast(&stirred);
}

int32_t CFRunLoopRunInMode(void *mode, double seconds, bool once) {
  LOCKED;
  if (mode != kCFRunLoopDefaultMode || !once) FAIL("only single turns in the default mode are modelled");
  if (on_main() && seconds > 0) FAIL("the main thread was put to sleep");
  if (on_main()) put(world, "workspace", keep(field(world, "apps")));
  struct timeval now;
  gettimeofday(&now, NULL);
  double end = now.tv_sec + now.tv_usec / 1e6 + seconds;
  struct timespec until = {end, (end - (long)end) * 1e9};
  Obj *own = current_loop();
  int32_t status = 0;
  for (own->n[0] = 1, own->n[1] = 0; !status;) {
    bool any = false;
    for (int i = 0; i < 256 && !status; i++) {
      if (!sources[i] || sources[i]->n[1] != own->slot) continue;
      any = true;
      if (deliver(sources[i])) status = kCFRunLoopRunHandledSource;
    }
    if (status) break;
    if (!any) status = kCFRunLoopRunFinished;
    else if (own->n[1]) status = 2;
    else if (seconds == 0 || pthread_cond_timedwait(&stirred, &lock, &until)) status = 3;
  }
  own->n[0] = 0;
  return status;
}
