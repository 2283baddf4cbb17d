/* The state that stand-in.ts sets, and the way back to it. */

#define ELEMENTS (1 << 20)
static Obj *world, *elements[ELEMENTS];
static pthread_t main_thread;
static pthread_cond_t stirred = PTHREAD_COND_INITIALIZER;
static int32_t (*react)(const char *json);

/* Values arrive as doubles: a type, three numbers, a length and its characters, a count and its items. */
static Obj *parse(const double **at) {
  const double *p = *at;
  Obj *o = characters(p[0], NULL, p[4]);
  memcpy(o->n, p + 1, 3 * sizeof *p);
  for (long i = 0; i < o->length; i++) o->chars[i] = p[5 + i];
  *at = p + 6 + o->length;
  for (long i = 0; i < p[5 + o->length]; i++) push(o, parse(at));
  return o;
}

static void print(FILE *out, Obj *o) {
  if (o->type == STRING) {
    fputc('"', out);
    for (long i = 0; i < o->length; i++) fprintf(out, "\\u%04x", o->chars[i]);
    fputc('"', out);
  } else if (o->type == BOOLEAN) fputs(o->n[0] ? "true" : "false", out);
  else if (o->type == NUMBER || o->type == ELEMENT) fprintf(out, "%.17g", o->n[0]);
  else if (o->type == AXVALUE) fprintf(out, "[%.17g,%.17g]", o->n[1], o->n[2]);
  else {
    fputc(o->type == ARRAY ? '[' : '{', out);
    for (long i = 0; i < o->count; i++) {
      if (i) fputc(o->type != ARRAY && i % 2 ? ':' : ',', out);
      print(out, o->items[i]);
    }
    fputc(o->type == ARRAY ? ']' : '}', out);
  }
}

/* Tells stand-in.ts what happened, and takes over the references to the details. */
static int32_t tell(const char *what, Obj *a, Obj *b, Obj *c) {
  Obj *message = push(make(ARRAY), text(what)), *details[] = {a, b, c};
  for (int i = 0; i < 3 && details[i]; i++) push(message, details[i]);
  char *json;
  size_t size;
  FILE *out = open_memstream(&json, &size);
  print(out, message);
  fclose(out);
  drop(message);
  int32_t answer;
  UNLOCKED(answer = react(json));
  free(json);
  return answer;
}

static bool on_main(void) { return pthread_equal(pthread_self(), main_thread); }

void standin_reset(int32_t (*callback)(const char *)) {
  LOCKED;
  for (long id = 0; id < ELEMENTS; id++) if (elements[id]) { drop(elements[id]); elements[id] = NULL; }
  drop(world);
  world = make(DICTIONARY);
  main_thread = pthread_self();
  react = callback;
}

void standin_set(const char *key, const double *value) { LOCKED; put(world, key, parse(&value)); }

void standin_element(int32_t id, const double *value) {
  LOCKED;
  drop(elements[id]);
  elements[id] = value ? parse(&value) : NULL;
}

static long messages, unbuilt_reads;

long standin_count(const char *what) {
  LOCKED;
  return !strcmp(what, "held") ? held : !strcmp(what, "alive") ? alive : !strcmp(what, "messages") ? messages : unbuilt_reads;
}

#define STRING_SYMBOLS(X) \
  X(kAXTrustedCheckOptionPrompt) X(kCFRunLoopDefaultMode) X(kCGWindowAlpha) X(kCGWindowBounds) X(kCGWindowLayer) \
  X(kCGWindowNumber) X(kCGWindowOwnerPID) X(kSecCodeInfoTeamIdentifier) X(kSecCodeInfoUnique) \
  X(kTISPropertyInputSourceID) X(kTISPropertyUnicodeKeyLayoutData) X(NSPasteboardTypeString)
#define DECLARE(name) void *name;
#define DEFINE(name) name = lend(text(#name));
STRING_SYMBOLS(DECLARE)
void *kCFBooleanTrue, *kCFBooleanFalse;
long kCFTypeArrayCallBacks[5], kCFTypeDictionaryKeyCallBacks[6], kCFTypeDictionaryValueCallBacks[5];

__attribute__((constructor)) static void define_symbols(void) {
  STRING_SYMBOLS(DEFINE)
  kCFBooleanTrue = lend(numeric(BOOLEAN, 1, 0, 0));
  kCFBooleanFalse = lend(make(BOOLEAN));
}
