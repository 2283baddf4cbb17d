/*
 * A stand-in for the macOS libraries. It is compiled against prototypes made from the ABI table (abi.h), and it ends
 * the process on anything that would be undefined behaviour on a Mac. What apps do is decided in stand-in.ts.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "abi.h"
#include "objects.c"
#include "world.c"
#include "foundation.c"
#include "accessibility.c"
#include "graphics.c"
#include "objc.c"
