#include "app/collection.h"

#include "app/series.h"
#include "io/io.h"
#include "os/os.h"

#include <stdlib.h>

enum { MOST_BYTES = 1 << 28 };

typedef struct app_snapshot {
  uint64_t step;
  double time;
} app_snapshot;

// ParaView passes over `step`, which is there for a resumed run.
static const char entry[] = "    <DataSet step=\"";

static bool keep_earlier(app_collection *collection, uint64_t first_step, tg_error *error) {
  char *old = tg_file_read(collection->path, MOST_BYTES, &(size_t){0}, error);
  if (!old) return false;
  tg_text kept = {0};
  for (const char *line = old; (line = strstr(line, entry)); line++)
    if (strtoull(line + strlen(entry), NULL, 10) < first_step)
      tg_text_printf(&kept, "%.*s\n", (int)strcspn(line, "\n"), line);
  free(old);
  return (collection->earlier = tg_text_take(&kept, error));
}

bool app_collection_open(app_collection *collection, const char *path, uint64_t first_step, tg_error *error) {
  *collection = (app_collection){.path = path};
  tg_text series = {0};
  tg_text_printf(&series, "%.*s.vti", (int)(strlen(path) - strlen(".pvd")), path);
  collection->series = tg_text_take(&series, error);
  return collection->series && tg_file_check_replaceable(path, error) &&
         (!first_step || !tg_os_exists(path) || keep_earlier(collection, first_step, error));
}

bool app_collection_add(app_collection *collection, uint64_t step, double time, tg_error *error) {
  app_snapshot *snapshot = TG_PUSH(&collection->arena, collection->snapshots, collection->count);
  if (snapshot) *snapshot = (app_snapshot){step, time};
  return snapshot || tg_fail_memory(error);
}

static bool put_entry(tg_writer *writer, const char *series, app_snapshot snapshot, tg_error *error) {
  char start[128], *path = app_series_path(series, snapshot.step, error);
  if (!path) return false;
  tg_format(start, sizeof start, "%s%llu\" timestep=\"%s\" file=\"", entry, (unsigned long long)snapshot.step,
            tg_double_text(snapshot.time).text);
  tg_writer_text(writer, start);
  tg_xml_put_attribute(writer, tg_os_file_name(path));
  tg_writer_text(writer, "\"/>\n");
  free(path);
  return true;
}

bool app_collection_write(const app_collection *collection, tg_error *error) {
  tg_writer writer;
  if (!tg_writer_open(&writer, collection->path, error)) return false;
  tg_writer_text(&writer,
                 "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n  <Collection>\n");
  if (collection->earlier) tg_writer_text(&writer, collection->earlier);
  bool ok = true;
  for (int i = 0; ok && i < collection->count; i++)
    ok = put_entry(&writer, collection->series, collection->snapshots[i], error);
  tg_writer_text(&writer, "  </Collection>\n</VTKFile>\n");
  ok = ok && tg_writer_commit(&writer, error);
  tg_writer_discard(&writer);
  return ok;
}

void app_collection_free(app_collection *collection) {
  free(collection->series);
  free(collection->earlier);
  tg_arena_free(&collection->arena);
}
