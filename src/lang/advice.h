// What to write in place of a name that textbooks and other languages have, and this one lacks.
#pragma once

#include <stdbool.h>

// NULL if there is nothing to say.
const char *tg_advice_for(const char *name, bool function);

// The same, for a built-in function that is given too many or too few arguments.
const char *tg_advice_for_arguments(const char *name);
