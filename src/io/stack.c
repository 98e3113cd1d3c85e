#include "io/stack.h"

#include "io/formats.h"
#include "os/os.h"

#include <ctype.h>
#include <stdlib.h>

// The length of the %d, %04d or * that starts here, or 0.
static size_t mark_length(const char *text) {
  const size_t digits = *text == '%' ? strspn(text + 1, "0123456789") : 0;
  return *text == '%' && text[1 + digits] == 'd' ? digits + 2 : *text == '*';
}

bool tg_path_is_stack(const char *path) {
  const tg_os_kind kind = tg_os_stat(path).kind;
  if (kind) return kind == TG_OS_FOLDER;
  while (*path && !mark_length(path)) path++;
  return *path;
}

static char *wildcard_for(const char *path, bool folder, tg_error *error) {
  tg_text text = {0};
  for (size_t length; *path; path += length ? length : 1) {
    length = folder ? 0 : mark_length(path);
    if (length)
      tg_text_printf(&text, length > 1 ? "#*" : "*");
    else
      tg_wildcard_quote(&text, path, 1);
  }
  if (folder) tg_text_printf(&text, "/*");
  return tg_text_take(&text, error);
}

static bool names_picture(const char *path) {
  static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff"};
  for (int i = 0; i < TG_COUNT(extensions); i++)
    if (tg_path_has_extension(path, extensions[i])) return true;
  return false;
}

// A wildcard cannot say "only digits", so it also finds slice1_mask.png for slice%d.png.
static bool fits_pattern(const char *pattern, const char *path) {
  for (; *pattern && !mark_length(pattern); pattern++, path++)
    if (*pattern != *path) return false;
  if (!*pattern) return !*path;
  const size_t length = mark_length(pattern), most = length > 1 ? strspn(path, "0123456789") : strlen(path);
  for (size_t taken = length > 1; taken <= most; taken++)
    if (fits_pattern(pattern + length, path + taken)) return true;
  return false;
}

// Finds the last number before the extension, after passing over `skipped` of them.
static bool find_number(const char *path, int skipped, unsigned long long *number) {
  const char *name = tg_os_file_name(path), *dot = strrchr(name, '.'), *at = dot ? dot : name + strlen(name);
  for (int i = 0; i <= skipped; i++) {
    while (at > name && !isdigit((unsigned char)at[-1])) at--;
    if (at == name) return false;
    while (at > name && isdigit((unsigned char)at[-1])) at--;
  }
  *number = strtoull(at, NULL, 10);
  return true;
}

// Takes the last number that is not the same in every name, such as the 7 of z007_ch00.png.
static bool number_layers(tg_stack *stack, tg_error *error) {
  bool varies = false;
  for (int skipped = 0; skipped == 0 || (!varies && stack->count > 1); skipped++)
    for (tg_layer_file *layer = stack->layers; layer < stack->layers + stack->count; layer++) {
      if (find_number(layer->path, skipped, &layer->number))
        varies |= layer->number != stack->layers->number;
      else
        return tg_fail(error, TG_ERROR_INPUT,
                       "'%.500s' has no number %sin its name, to say which layer it is",
                       tg_os_file_name(layer->path), skipped ? "of its own " : "");
    }
  return true;
}

static bool add_layer(tg_stack *stack, const char *path, tg_error *error) {
  tg_layer_file *layer = TG_PUSH(&stack->arena, stack->layers, stack->count);
  if (layer) layer->path = tg_arena_copy(&stack->arena, path, strlen(path));
  return (layer && layer->path) || tg_fail_memory(error);
}

typedef struct listing {
  tg_stack *stack;
  const char *pattern; // NULL for a folder's pictures
  tg_error *error;
} listing;

static bool add_if_fit(void *context, const char *path) {
  const listing *list = context;
  const bool fits = list->pattern ? fits_pattern(list->pattern, tg_os_file_name(path)) : names_picture(path);
  return !fits || add_layer(list->stack, path, list->error);
}

static int by_number(const void *a, const void *b) {
  const tg_layer_file *first = a, *second = b;
  if (first->number == second->number) return strcmp(first->path, second->path);
  return first->number > second->number ? 1 : -1;
}

static bool check_order(const tg_stack *stack, tg_error *error) {
  for (const tg_layer_file *layer = stack->layers + 1; layer < stack->layers + stack->count; layer++) {
    if (layer->number == layer[-1].number)
      return tg_fail(error, TG_ERROR_INPUT,
                     "'%.400s' and '%.400s' have the same number; choose one series with a name such as "
                     "slice%%03d.png",
                     layer[-1].path, layer->path);
    if (layer->number != layer[-1].number + 1)
      return tg_fail(error, TG_ERROR_INPUT, "layers are numbered one by one, but '%.400s' follows '%.400s'",
                     layer->path, layer[-1].path);
  }
  return true;
}

bool tg_stack_list(const char *path, tg_stack *stack, tg_error *error) {
  *stack = (tg_stack){0};
  const bool folder = tg_os_stat(path).kind == TG_OS_FOLDER;
  char *wildcard = wildcard_for(path, folder, error);
  listing list = {stack, folder ? NULL : tg_os_file_name(path), error};
  bool ok = wildcard && tg_wildcard_list(wildcard, add_if_fit, &list);
  free(wildcard);
  if (!ok) return false;
  if (!stack->count)
    return tg_fail(error, TG_ERROR_INPUT,
                   folder ? "it is a directory, with no pictures in it" : "no file has such a name");
  if (!number_layers(stack, error)) return false;
  qsort(stack->layers, (size_t)stack->count, sizeof *stack->layers, by_number);
  return check_order(stack, error);
}

static bool take_layer(const tg_stack *stack, int z, const tg_raster *layer, tg_raster *volume,
                       tg_error *error) {
  if (layer->depth > 1)
    return tg_fail(error, TG_ERROR_INPUT, "'%.500s' is a volume itself", stack->layers[z].path);
  if (z == 0 && !tg_volume_allocate(volume, layer->width, layer->height, stack->count, error)) return false;
  if (layer->width != volume->width || layer->height != volume->height)
    return tg_fail(error, TG_ERROR_INPUT, "'%.400s' is %d x %d, but '%.400s' is %d x %d",
                   stack->layers[z].path, layer->width, layer->height, stack->layers[0].path, volume->width,
                   volume->height);
  const size_t cells = tg_size_cells(tg_raster_size(layer));
  memcpy(volume->values + (size_t)z * cells, layer->values, cells * sizeof *layer->values);
  return true;
}

bool tg_stack_read(const char *path, const tg_raster_desc *desc, tg_raster *raster, tg_error *error) {
  tg_stack stack;
  bool ok = tg_stack_list(path, &stack, error);
  for (int z = 0; ok && z < stack.count; z++) {
    tg_raster layer;
    ok = tg_raster_read_one(stack.layers[z].path, desc, &layer, error) &&
         take_layer(&stack, z, &layer, raster, error);
    tg_raster_free(&layer);
  }
  tg_arena_free(&stack.arena);
  if (ok) return true;
  tg_raster_free(raster);
  tg_error_prefix(error, "cannot read '%.500s': ", path);
  return false;
}
