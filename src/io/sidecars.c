#include "io/sidecars.h"

#include "io/formats.h"
#include "io/scan.h"
#include "os/os.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 16 << 20 }; // an .aux.xml file may hold a large table

// Tries the ending in lower case and then in upper, as files from Windows have it.
static bool find(char found[TG_OS_PATH], const char *path, int kept, const char *ending) {
  const int length = tg_format(found, TG_OS_PATH, "%.*s.%s", kept, path, ending);
  for (int upper = 0; upper < 2 && length < TG_OS_PATH; upper++) {
    for (char *at = found + kept; *at; at++) *at = (char)(upper ? toupper : tolower)((unsigned char)*at);
    if (strcmp(found, path) != 0 && tg_os_is_file(found)) return true;
  }
  *found = 0;
  return false;
}

tg_sidecars tg_sidecars_of(const char *path) {
  tg_sidecars found = {0};
  const int whole = (int)strlen(path);
  const char *dot = strrchr(tg_os_file_name(path), '.');
  const char *extension = dot && dot[1] ? dot + 1 : NULL;
  const int stem = extension ? (int)(dot - path) : whole;
  find(found.paths[TG_SIDECAR_PRJ], path, stem, "prj");
  find(found.paths[TG_SIDECAR_NOTES], path, whole, "aux.xml");
  find(found.paths[TG_SIDECAR_MASK], path, whole, "msk");

  char *world = found.paths[TG_SIDECAR_WORLD], brief[4] = "", full[16] = "";
  if (extension) tg_format(brief, sizeof brief, "%c%cw", *extension, path[whole - 1]);
  if (extension) tg_format(full, sizeof full, "%sw", extension);
  if (!extension || !(find(world, path, stem, brief) || find(world, path, stem, full)))
    find(world, path, stem, "wld");
  return found;
}

char *tg_sidecar_text(const char *path, tg_error *error) {
  size_t size;
  char *bytes = tg_file_read(path, MOST_BYTES, &size, error), *owned = NULL, *result = NULL;
  tg_slice text;
  if (bytes && tg_scan_text(bytes, size, &text, &owned, error)) {
    tg_text copy = {0};
    tg_text_append(&copy, text.at, (size_t)(text.end - text.at));
    result = tg_text_take(&copy, error);
  }
  free(owned);
  free(bytes);
  return result;
}

// Its six numbers are the steps east and north along a row, the same down a column, and the centre of the top
// left cell.
bool tg_world_file_read(const char *path, tg_georeference *place, tg_error *error) {
  char *contents = tg_sidecar_text(path, error);
  if (!contents) return false;
  tg_slice text = {contents, contents + strlen(contents)};
  tg_numeral numeral;
  double n[6] = {0};
  int count = 0, line = 1;
  while (count < 6 && tg_numeral_read_ungrouped(tg_scan_word(&text, &line), &numeral) &&
         isfinite(n[count] = tg_parse_double(numeral.text, NULL)))
    count++;
  free(contents);
  if (count < 6 || n[0] * n[3] == n[1] * n[2])
    return tg_fail(error, TG_ERROR_INPUT,
                   "its world file %.500s is not six numbers that place it; mend or remove that", path);
  const double transform[6] = {n[4] - (n[0] + n[2]) / 2, n[0], n[2], n[5] - (n[1] + n[3]) / 2, n[1], n[3]};
  memcpy(place->transform, transform, sizeof transform);
  return true;
}
