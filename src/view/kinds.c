#include "view/kind.h"

static const tg_view_kind *const kinds[] = {
    &tg_field_view,
    &tg_ribbons_view,
    &tg_terrain_view,
    &tg_water_view,
};

const tg_view_kind *tg_view_kind_find(const char *name, tg_error *error) {
  const char *names[TG_COUNT(kinds)];
  for (int i = 0; i < TG_COUNT(kinds); i++) names[i] = kinds[i]->name;
  const int index = TG_FIND("kind of view", name, names, TG_COUNT(names), error);
  return index < 0 ? NULL : kinds[index];
}
