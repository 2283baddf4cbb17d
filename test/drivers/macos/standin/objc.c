/* Objective-C. An instance is a dictionary with a class, and `METHODS` in abi.h lists what each class answers to. */

typedef struct { const char *class, *selector; void *function; } Method;
static const Method methods[] = {METHODS};
#define METHOD_COUNT (sizeof methods / sizeof *methods)

static Obj *instance(const char *class, Obj *fields) {
  Obj *o = fields ? clone(fields) : make(INSTANCE);
  o->type = INSTANCE;
  o->class = class;
  return o;
}

void *objc_getClass(void *name) {
  for (size_t i = 0; i < METHOD_COUNT; i++) if (!strcmp(methods[i].class, name)) return (void *)methods[i].class;
  FAIL("there is no class %s", (char *)name);
}

void *sel_registerName(void *name) {
  for (size_t i = 0; i < METHOD_COUNT; i++) if (!strcmp(methods[i].selector + 1, name)) return (void *)(methods[i].selector + 1);
  FAIL("there is no selector %s", (char *)name);
}

static void *to_nil(void) { return NULL; }

__attribute__((visibility("hidden"), used)) void *find_method(void *self, const char *selector) __asm__("find_method");
void *find_method(void *self, const char *selector) {
  LOCKED;
  if (!self) return to_nil;
  Obj *o = (uintptr_t)self >> 63 ? AS(ANY, self) : NULL;
  const char *class = !o ? self : o->type == URL ? "NSURL" : AS(INSTANCE, self)->class;
  for (size_t i = 0; i < METHOD_COUNT; i++) {
    const Method *m = methods + i;
    if (!strcmp(m->class, class) && m->selector[0] == (o ? '-' : '+') && !strcmp(m->selector + 1, selector)) return m->function;
  }
  FAIL("%s does not answer to %s", class, selector);
}

/* Like the real one, it jumps to the method with the caller's registers as they were. No method in use takes a float. */
#ifdef __APPLE__
#define ENTRY(name) ".text\n.p2align 2\n.globl _" name "\n_" name ":\n"
#else
#define ENTRY(name) ".text\n.p2align 2\n.globl " name "\n.type " name ", %function\n" name ":\n"
#endif
#ifdef __x86_64__
#define JUMP(shift) "push %rdi\npush %rsi\npush %rdx\npush %rcx\npush %r8\n" shift "call find_method\n" \
  "pop %r8\npop %rcx\npop %rdx\npop %rsi\npop %rdi\njmp *%rax\n"
__asm__(ENTRY("objc_msgSend") JUMP("") ENTRY("objc_msgSend_stret") JUMP("mov %rsi, %rdi\nmov %rdx, %rsi\n"));
#else
__asm__(ENTRY("objc_msgSend") "stp x29, x30, [sp, #-48]!\nstp x0, x1, [sp, #16]\nstp x2, x3, [sp, #32]\nbl find_method\n"
  "mov x16, x0\nldp x2, x3, [sp, #32]\nldp x0, x1, [sp, #16]\nldp x29, x30, [sp], #48\nbr x16\n");
#endif

#define SELF void *self, void *selector
#define OWN(name) field(AS(INSTANCE, self), name)
#define SHARED(class, name) static void *class##_##name(SELF) { LOCKED; return autorelease(instance(#class, NULL)); }
#define PROPERTY(class, name) static void *class##_##name(SELF) { LOCKED; return autorelease(keep(OWN(#name))); }
SHARED(NSWorkspace, sharedWorkspace) SHARED(NSPasteboard, generalPasteboard) SHARED(NSProcessInfo, processInfo)
PROPERTY(NSRunningApplication, bundleIdentifier) PROPERTY(NSRunningApplication, bundleURL)
PROPERTY(NSRunningApplication, executableURL) PROPERTY(NSRunningApplication, localizedName)
PROPERTY(NSError, localizedDescription) PROPERTY(VNRecognizeTextRequest, results) PROPERTY(VNRecognizedText, string)

static void *NSURL_path(SELF) { LOCKED; return autorelease(keep(AS(URL, self)->items[0])); }
static void *NSProcessInfo_beginActivityWithOptions(SELF, uint64_t options, void *reason) { LOCKED; AS(STRING, reason); return autorelease(instance("NSObject", NULL)); }
static void NSProcessInfo_endActivity(SELF, void *activity) { LOCKED; AS(INSTANCE, activity); }

static Obj *instances(const char *class, Obj *list) {
  Obj *array = make(ARRAY);
  for (long i = 0; list && i < list->count; i++) push(array, instance(class, list->items[i]));
  return array;
}

/* "workspace" is the list of apps as of the main run loop's last turn. */
static void *app_where(const char *key, double value) {
  Obj *apps = field(world, "workspace");
  for (long i = 0; apps && i < apps->count; i++) if (amount(apps->items[i], key) == value) return autorelease(instance("NSRunningApplication", apps->items[i]));
  return NULL;
}

static void *NSWorkspace_runningApplications(SELF) { LOCKED; return autorelease(instances("NSRunningApplication", field(world, "workspace"))); }
static void *NSWorkspace_frontmostApplication(SELF) { LOCKED; return app_where("front", 1); }
static void *NSWorkspace_URLForApplicationWithBundleIdentifier(SELF, void *id) { LOCKED; return autorelease(clone(lookup(field(world, "installed"), AS(STRING, id)))); }
static void *NSRunningApplication_runningApplicationWithProcessIdentifier(SELF, int32_t pid) { LOCKED; return app_where("pid", pid); }
static int32_t NSRunningApplication_processIdentifier(SELF) { LOCKED; return OWN("pid")->n[0]; }
static int64_t NSRunningApplication_activationPolicy(SELF) { LOCKED; return OWN("policy")->n[0]; }
static bool NSRunningApplication_activateWithOptions(SELF, uint64_t options) { LOCKED; return !tell("activate", keep(OWN("pid")), NULL, NULL); }
static bool NSRunningApplication_terminate(SELF) { LOCKED; return !tell("quit", keep(OWN("pid")), NULL, NULL); }

/* AppKit counts upwards from the bottom of the first display. Each display has a menu bar, and the first has the Dock. */
static CGRect upwards(Obj *screen, double bar, double dock) {
  double top = amount(field(world, "displays")->items[0], "height"), height = amount(screen, "height");
  return (CGRect){{amount(screen, "x"), top - amount(screen, "y") - height + dock}, {amount(screen, "width"), height - bar - dock}};
}

static void *NSScreen_screens(SELF) { LOCKED; return autorelease(instances("NSScreen", field(world, "displays"))); }
static CGRect NSScreen_frame(SELF) { LOCKED; return upwards(AS(INSTANCE, self), 0, 0); }
static CGRect NSScreen_visibleFrame(SELF) { LOCKED; Obj *o = AS(INSTANCE, self); return upwards(o, 25, amount(o, "x") || amount(o, "y") ? 0 : 70); }

static void *NSPasteboard_types(SELF) {
  LOCKED;
  Obj *board = field(world, "pasteboard"), *types = make(ARRAY);
  for (long i = 0; i < board->count; i += 2) push(types, clone(board->items[i]));
  return autorelease(types);
}

static void *NSPasteboard_stringForType(SELF, void *type) { LOCKED; return autorelease(clone(lookup(field(world, "pasteboard"), AS(STRING, type)))); }
static int64_t NSPasteboard_clearContents(SELF) { LOCKED; put(world, "pasteboard", make(DICTIONARY)); return 1; }

/* As on a Mac, only the owner writes, and ownership is taken by clearing. */
static bool NSPasteboard_setString(SELF, void *string, void *type) {
  LOCKED;
  Obj *board = field(world, "pasteboard");
  return board->count == 0 && push(push(board, clone(AS(STRING, type))), clone(AS(STRING, string)));
}

static void *VNRecognizeTextRequest_new(SELF) { LOCKED; return give(instance("VNRecognizeTextRequest", NULL)); }
static void VNRecognizeTextRequest_setRecognitionLevel(SELF, int64_t level) {}
static void VNRecognizeTextRequest_setUsesLanguageCorrection(SELF, bool on) {}
static void VNRecognizeTextRequest_setAutomaticallyDetectsLanguage(SELF, bool on) {}
static void *VNImageRequestHandler_alloc(SELF) { LOCKED; return give(instance("VNImageRequestHandler", NULL)); }

static void *VNImageRequestHandler_initWithData(SELF, void *data, void *options) {
  LOCKED;
  AS(DICTIONARY, options);
  put(AS(INSTANCE, self), "data", keep(AS(DATA, data)));
  return self;
}

static bool VNImageRequestHandler_performRequests(SELF, void *requests, void *error) {
  LOCKED;
  if (on_main()) FAIL("text was recognized on the main thread");
  long loading = amount(world, "vision loads ms");
  put(world, "vision loads ms", number(0));
  UNLOCKED(usleep(loading * 1000));
  Obj *lines = field(world, "lines");
  bool readable = lines && !memcmp(OWN("data")->chars, "\x89PNG", 4);
  if (readable) put(AS(ARRAY, requests)->items[0], "results", instances("VNRecognizedTextObservation", lines));
  else *(void **)error = autorelease(put(instance("NSError", NULL), "localizedDescription", text("The image could not be read.")));
  return readable;
}

static CGRect VNRecognizedTextObservation_boundingBox(SELF) { LOCKED; return rect_of(AS(INSTANCE, self)); }
static void *VNRecognizedTextObservation_topCandidates(SELF, uint64_t most) { LOCKED; return autorelease(push(make(ARRAY), instance("VNRecognizedText", AS(INSTANCE, self)))); }
static float VNRecognizedText_confidence(SELF) { LOCKED; return OWN("confidence")->n[0]; }
