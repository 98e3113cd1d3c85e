// Finding a source, and what it needs, among files.
#include "import/import.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

static bool import_with(tg_import_desc desc, const char *presets, tg_imported *result, tg_error *error) {
  char folder[4096];
  const int length = (int)(tg_os_file_name(desc.name) - desc.name);
  tg_format(folder, sizeof folder, "%.*s", length ? length : 1, length ? desc.name : ".");
  if (!desc.pictures) desc.pictures = folder;
  char *list = presets ? tg_file_read(presets, TG_MAX_MODEL_BYTES, NULL, error) : NULL;
  desc.presets = list;
  const bool ok = (list || !presets) && tg_import(&desc, result, error);
  free(list);
  return ok;
}

bool tg_import_source(const char *source, const char *preset, const char *presets, const char *pictures,
                      tg_imported *result, tg_error *error) {
  *result = (tg_imported){0};
  tg_import_desc desc = {source, strlen(source), tg_import_name(source), preset, .pictures = pictures};
  if (tg_import_is_link(source)) return import_with(desc, presets, result, error);
  char *bytes = tg_file_read(source, TG_MAX_MODEL_BYTES, &desc.size, error);
  desc.text = bytes;
  const bool ok = bytes && import_with(desc, presets, result, error);
  free(bytes);
  return ok;
}

bool tg_import_file(const char *bytes, size_t size, const char *path, tg_imported *result, tg_error *error) {
  *result = (tg_imported){0};
  return import_with((tg_import_desc){.text = bytes, .size = size, .name = path}, NULL, result, error);
}

bool tg_import_recognise_file(const char *path) {
  size_t size;
  char *bytes = tg_file_read(path, TG_MAX_MODEL_BYTES, &size, NULL);
  const bool known =
      bytes && tg_import_recognise(bytes, size) && (!strstr(bytes, "<VTKFile") || strstr(bytes, "<RD"));
  free(bytes);
  return known;
}
