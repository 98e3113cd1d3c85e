// What to write in place of a name that textbooks and other languages have, and this one lacks.
#pragma once

#include <stdbool.h>

// NULL if there is nothing to say.
const char *tg_advice_for(const char *name, bool function);
