#include "lang/advice.h"

#include <string.h>

typedef struct advice {
  const char *names; // separated by spaces
  const char *text;
} advice;

static const advice values[] = {
    {"t", "the time is 'time'"},
    {"e", "write exp(a) for e ^ a"},
    {"dx dy", "give the spacing a name, as in 'const dx = 0.1' and 'spacing dx'"},
    {"true false", "write 1 or 0"},
    {"RAND", "write random()"},
    {"RANDN", "write normal()"},
    {0},
};

// Most of these are a letter away from a function that means something else.
static const advice functions[] = {
    {"sech", "write 1 / cosh(a)"},
    {"ln", "the natural logarithm is log(a)"},
    {"log2 log10", "write log(a) / log(base)"},
    {"exp2", "write 2 ^ a"},
    {"lap nabla2 del2", "write laplacian(e)"},
    {"rand", "write random()"},
    {"randn", "write normal()"},
    {"lerp", "write mix(a, b, t)"},
    {"float", "every number is a float already, so leave it out"},
    {"int trunc", "floor(a) rounds down, and sign(a) * floor(abs(a)) towards zero"},
    {"if", "write condition ? a : b"},
    {0},
};

// Functions that take other arguments in GLSL or NumPy.
static const advice forms[] = {
    {"atan", "for two, write atan2(y, x)"},
    {"min", "over a whole grid, write minimum(e)"},
    {"max", "over a whole grid, write maximum(e)"},
    {0},
};

static bool lists(const char *names, const char *name) {
  for (size_t length; *names; names += length + (names[length] == ' ')) {
    length = strcspn(names, " ");
    if (length == strlen(name) && strncmp(names, name, length) == 0) return true;
  }
  return false;
}

static const char *find(const advice *row, const char *name) {
  while (row->names && !lists(row->names, name)) row++;
  return row->text;
}

const char *tg_advice_for(const char *name, bool function) {
  return find(function ? functions : values, name);
}

const char *tg_advice_for_arguments(const char *name) { return find(forms, name); }
