/* Reference-counted objects behind handles that have the high bit set and cannot be read through. */

typedef enum {
  ANY, STRING, NUMBER, BOOLEAN, ARRAY, DICTIONARY, URL, DATA, DATE, ATTRIBUTED, ELEMENT, AXVALUE, OBSERVER, SOURCE,
  LOOP, PORT, EVENT, MODE, BUNDLE, INPUT, CODE, REQUIREMENT, INSTANCE
} Type;

typedef struct Obj {
  Type type;
  uint32_t slot;
  long refs, held; /* All references, and those among them that the driver must release. */
  double n[4];
  uint16_t *chars;
  long length;
  struct Obj **items; /* A dictionary's keys and values alternate. */
  long count;
  const char *class;
  void *callback;
} Obj;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void unlock(int *unused) { pthread_mutex_unlock(&lock); }
#define LOCKED __attribute__((cleanup(unlock))) int guard = pthread_mutex_lock(&lock)
#define UNLOCKED(statement) do { pthread_mutex_unlock(&lock); statement; pthread_mutex_lock(&lock); } while (0)
#define FAIL(...) do { fprintf(stderr, "stand-in: " __VA_ARGS__); fputc('\n', stderr); abort(); } while (0)

#define SLOTS (1 << 22)
static Obj *slots[SLOTS];
static uint32_t generations[SLOTS], vacant[SLOTS], vacancies, used = 1;
static long held, alive;

static Obj *make(Type type) {
  Obj *o = calloc(1, sizeof *o);
  if (!vacancies && used == SLOTS) FAIL("out of objects");
  o->type = type;
  o->refs = 1;
  o->slot = vacancies ? vacant[--vacancies] : used++;
  slots[o->slot] = o;
  alive++;
  return o;
}

static Obj *keep(Obj *o) { if (o) o->refs++; return o; }

static void drop(Obj *o) {
  if (!o || --o->refs > 0) return;
  for (long i = 0; i < o->count; i++) drop(o->items[i]);
  slots[o->slot] = NULL;
  generations[o->slot]++;
  vacant[vacancies++] = o->slot;
  alive--;
  free(o->items);
  free(o->chars);
  free(o);
}

static void *lend(Obj *o) { return o ? (void *)(1ULL << 63 | (uint64_t)generations[o->slot] << 24 | o->slot) : NULL; }

/* Passes one of our references to the driver. */
static void *give(Obj *o) { if (o) { o->held++; held++; } return lend(o); }

static Obj *resolve(const void *handle, Type type, const char *caller) {
  uint32_t slot = (uintptr_t)handle & 0xffffff;
  if (!((uintptr_t)handle >> 63) || slot >= SLOTS) FAIL("%s was given %p, which is no object", caller, handle);
  if (lend(slots[slot]) != handle) FAIL("%s used an object after its release", caller);
  if (type != ANY && slots[slot]->type != type) FAIL("%s was given an object of the wrong type", caller);
  return slots[slot];
}
#define AS(type, handle) resolve(handle, type, __func__)

/* Takes over the reference to `item`. */
static Obj *push(Obj *list, Obj *item) {
  if (!(list->count & (list->count - 1))) list->items = realloc(list->items, (list->count * 2 + 1) * sizeof item);
  list->items[list->count++] = item;
  return list;
}

static Obj *characters(Type type, const void *chars, long length) {
  Obj *o = make(type);
  o->chars = calloc(length + 1, 2);
  if (chars) memcpy(o->chars, chars, length * 2);
  o->length = length;
  return o;
}

static Obj *text(const char *ascii) {
  Obj *o = characters(STRING, NULL, strlen(ascii));
  for (long i = 0; i < o->length; i++) o->chars[i] = ascii[i];
  return o;
}

static Obj *numeric(Type type, double a, double b, double c) {
  Obj *o = make(type);
  o->n[0] = a, o->n[1] = b, o->n[2] = c;
  return o;
}
static Obj *number(double value) { return numeric(NUMBER, value, 0, 0); }

static bool same(Obj *a, Obj *b) { return a->length == b->length && !memcmp(a->chars, b->chars, a->length * 2); }

static bool is(Obj *string, const char *ascii) {
  long i = 0;
  while (string && i < string->length && string->chars[i] == ascii[i]) i++;
  return string && i == string->length && !ascii[i];
}

static Obj *lookup(Obj *dictionary, Obj *key) {
  for (long i = 0; dictionary && i < dictionary->count; i += 2) if (same(dictionary->items[i], key)) return dictionary->items[i + 1];
  return NULL;
}

static Obj *field(Obj *dictionary, const char *key) {
  for (long i = 0; dictionary && i < dictionary->count; i += 2) if (is(dictionary->items[i], key)) return dictionary->items[i + 1];
  return NULL;
}

static double amount(Obj *dictionary, const char *key) { Obj *o = field(dictionary, key); return o ? o->n[0] : 0; }

static bool lists(Obj *array, Obj *string) {
  for (long i = 0; array && i < array->count; i++) if (same(array->items[i], string)) return true;
  return false;
}

static Obj *put(Obj *dictionary, const char *key, Obj *value) {
  for (long i = 0; i < dictionary->count; i += 2) {
    if (!is(dictionary->items[i], key)) continue;
    drop(dictionary->items[i + 1]);
    dictionary->items[i + 1] = value;
    return dictionary;
  }
  return push(push(dictionary, text(key)), value);
}

/* Every answer is a copy, so one element arrives as many pointers and a member dies with its container. */
static Obj *clone(Obj *o) {
  if (!o) return NULL;
  Obj *copy = o->chars ? characters(o->type, o->chars, o->length) : make(o->type);
  memcpy(copy->n, o->n, sizeof o->n);
  for (long i = 0; i < o->count; i++) push(copy, clone(o->items[i]));
  return copy;
}

static __thread Obj *pools[64];
static __thread int depth;

static void *autorelease(Obj *o) {
  if (!depth) FAIL("an object was autoreleased with no pool in place");
  if (o) push(pools[depth - 1], o);
  return lend(o);
}

void *objc_autoreleasePoolPush(void) { LOCKED; return lend(pools[depth++] = make(ARRAY)); }

void objc_autoreleasePoolPop(void *pool) {
  LOCKED;
  if (!depth || lend(pools[depth - 1]) != pool) FAIL("autorelease pools were popped out of order");
  drop(pools[--depth]);
}
