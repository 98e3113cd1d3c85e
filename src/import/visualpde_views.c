// VisualPDE's brush and views. Neither changes the solution, so one that cannot be read is only noted.
#include "import/visualpde.h"

#include <ctype.h>
#include <math.h>

enum { MOST_VIEWS = 32 };

// ---- The brush ----

static tg_piece brush_distance(const vp_scope *scope, const char *shape) {
  tg_importer *im = scope->v->im;
  const char *dx = tg_vp_name(scope, "dx").text;
  if (tg_same(shape, "vline")) return TG_PIECE(im, PRODUCT, "abs(x - pointer.x) * %s", dx);
  if (tg_same(shape, "hline")) return TG_PIECE(im, PRODUCT, "abs(y - pointer.y) * %s", dx);
  if (tg_same(shape, "square"))
    return TG_PIECE(im, PRODUCT, "max(abs(x - pointer.x), abs(y - pointer.y)) * %s", dx);
  return TG_PIECE(im, PRODUCT, "stroke * %s", dx);
}

static void write_brush(void *context) {
  vp_model *v = context;
  tg_importer *im = v->im;
  const vp_scope scope = tg_vp_scope(v);
  vp_scope at_pointer = scope;
  const char *u = v->species[0].name, *shape = tg_vp_text(v->settings, "brushType"),
             *action = tg_vp_text(v->settings, "brushAction");
  for (int s = 0; s < v->count; s++) {
    if (tg_same(v->species[s].given, tg_vp_text(v->settings, "whatToDraw"))) u = v->species[s].name;
    at_pointer.value[s] = tg_spell(im, "at(%s, pointer)", v->species[s].name);
  }
  tg_piece value = tg_vp_print(&scope, tg_vp_setting(v, v->settings, "brushValue"));
  const tg_piece radius = tg_vp_print(&at_pointer, tg_vp_setting(v, v->settings, "brushRadius"));
  const bool custom = tg_same(shape, "custom"), smooth = !custom && strstr(action, "smooth");
  const tg_piece distance = brush_distance(&scope, shape);
  const tg_piece within = custom ? tg_piece_join(im, radius, ">", tg_word("0"))
                                 : tg_piece_join(im, distance, smooth ? "<" : "<=", radius);
  if (smooth)
    value = tg_piece_times(im, value,
                           TG_PIECE(im, WHOLE, "exp(1 - 1 / (1 - min(%s, 1) ^ 2))",
                                    tg_piece_join(im, distance, "/", radius).text));
  if (strstr(action, "add")) value = tg_piece_add(im, tg_word(u), value);
  tg_put(im, TG_IN_BRUSHES, "brush draw { %s' = %s }", u,
         tg_piece_choose(im, within, value, tg_word(u)).text);
}

void tg_vp_write_brush(vp_model *v) {
  if (tg_vp_flag(v->settings, tg_vp_item(v->settings, "drawIn3D") ? "drawIn3D" : "brushEnabled") &&
      !tg_attempt(v->im, write_brush, v))
    tg_note(v->im, "the brush is left out: %.500s", v->im->error.message);
}

// ---- Views ----

typedef struct view {
  vp_model *v;
  vp_settings settings;
  const char *names[MOST_VIEWS];
  int count;
} view;

// Our nearest to each of VisualPDE's.
static const char *colours_of(const view *w) {
  static const char *const maps[][2] = {{"turbo", "turbo pride pastels"},
                                        {"viridis", "viridis"},
                                        {"grey", "greyscale snowghost"},
                                        {"balance", "diverging redGreen squirrels"},
                                        {"phase", "cyclic"},
                                        {"inferno", "thermal BlackGreenYellowRedWhite"},
                                        {"fire", "lavaflow spooky fireOnTerrain splitscreenFires"},
                                        {"water", "water ice blue chemicalBlue urbanFlooding"},
                                        {"moss", "foliage chemicalGreen chemicalYellow"},
                                        {"terrain", "terrain"},
                                        {"magma", "midnight retro blue-magenta"}};
  const char *theirs = tg_vp_text(&w->settings, "colourmap"), *ours = "viridis";
  for (int i = 0; i < TG_COUNT(maps); i++)
    if (tg_is_among(theirs, maps[i][1])) ours = maps[i][0];
  if (!tg_is_among(theirs, "turbo viridis greyscale"))
    tg_note(w->v->im, "the colour map '%.40s' is shown as '%s'", theirs, ours);
  return ours;
}

// The letters and digits of its label, which is often TeX; or else the species that it shows.
static const char *view_name(view *w, const char *shown) {
  tg_importer *im = w->v->im;
  static const char markup[] = "lvert rvert left right mathrm text textrm boldsymbol m v br";
  const char *label = tg_spell(im, "%.60s", tg_vp_text(&w->settings, "name"));
  char *name = TG_MAKE(im, char, strlen(label) + 8), *end = name;
  for (const char *at = label; *at;) {
    int length = 0;
    while ((unsigned char)at[length] < 0x80 && isalnum((unsigned char)at[length])) length++;
    const bool marks_up =
        at > label && strchr("\\<", at[-1]) && tg_is_among(tg_spell(im, "%.*s", length, at), markup);
    if (length && !marks_up)
      end += sprintf(end, "%s%.*s_", end == name && isdigit((unsigned char)*at) ? "view_" : "", length, at);
    at += length ? length : 1;
  }
  end[end > name && end[-1] == '_' ? -1 : 0] = 0;
  const char *chosen = *name ? name : "main";
  for (int s = 0; s < w->v->count && !*name; s++)
    if (tg_same(shown, w->v->species[s].name)) chosen = shown;
  while (TG_FIND("view", chosen, w->names, w->count, NULL) >= 0)
    chosen = tg_spell(im, "%s_%d", chosen, w->count + 1);
  return w->names[w->count] = chosen;
}

static const char *formula_of(const view *w, const char *key, bool numbers_only) {
  vp_scope scope = tg_vp_scope(w->v);
  scope.numbers_only = numbers_only;
  return tg_vp_print(&scope, tg_vp_setting(w->v, &w->settings, key)).text;
}

static const char *range_of(const view *w) {
  if (tg_vp_flag(&w->settings, "autoSetColourRange")) return NULL;
  const char *ends[] = {formula_of(w, "minColourValue", true), formula_of(w, "maxColourValue", true)};
  const bool flipped = tg_vp_flag(&w->settings, "flippedColourmap") && w->v->sides > 2;
  return tg_same(ends[0], ends[1]) ? NULL : tg_spell(w->v->im, "%s .. %s", ends[flipped], ends[!flipped]);
}

// ---- A view's settings ----

enum { MOST_SETTINGS = 16 };

typedef struct settings {
  tg_given_name all[MOST_SETTINGS];
  int count;
} settings;

static void put(settings *list, const char *name, const char *value) {
  if (value) list->all[list->count++] = (tg_given_name){name, value};
}

static bool is_on(const view *w, const char *key) { return tg_vp_flag(&w->settings, key); }

static double number_of(const view *w, const char *key) {
  return tg_parse_double(tg_vp_text(&w->settings, key), NULL);
}

static void put_layers(const view *w, settings *list) {
  tg_importer *im = w->v->im;
  const vp_scope scope = tg_vp_scope(w->v);
  if (is_on(w, "emboss")) put(list, "relief", "1");
  if (is_on(w, "overlay")) put(list, "curve", formula_of(w, "overlayExpr", false));
  if (w->v->domain.term) put(list, "outline", tg_vp_inside(&scope).text);
  if (is_on(w, "vectorField")) {
    const tg_piece up = tg_vp_print(&scope, tg_vp_setting(w->v, &w->settings, "arrowY"));
    put(list, "arrows",
        tg_spell(im, "vec2(%s, %s)", formula_of(w, "arrowX", false), tg_piece_negate(im, up).text));
  }
  // We have one ink for all the layers.
  const char *ink = is_on(w, "vectorField") ? "arrowColour"
                    : is_on(w, "overlay")   ? "overlayColour"
                    : is_on(w, "contours")  ? "contourColour"
                                            : NULL;
  const double colour = ink ? number_of(w, ink) : -1;
  if (colour >= 0 && colour <= 0xffffff) put(list, "ink", tg_spell(im, "\"#%06x\"", (unsigned)colour));
}

static void put_line(const view *w, settings *list) {
  const vp_scope scope = tg_vp_scope(w->v);
  const tg_piece start = tg_vp_name(&scope, "MINX");
  if (is_on(w, "overlay")) put(list, "curve", formula_of(w, "overlayExpr", false));
  if (!tg_same(start.text, "0"))
    put(list, "extent",
        tg_spell(w->v->im, "vec4(%s, %s, 0, 1)", start.text,
                 tg_piece_add(w->v->im, start, tg_vp_name(&scope, "L_x")).text));
}

// Our axes start at zero and count y downward, unless they are told what to read at the walls.
static const char *bounds(vp_model *v) {
  const vp_scope scope = tg_vp_scope(v);
  const char *ends[2], *name;
  for (int axis = 0; axis < 2; axis++) {
    const tg_piece start = tg_vp_name(&scope, axis ? "MINY" : "MINX");
    ends[axis] = tg_spell(v->im, "%s, %s", start.text,
                          tg_piece_add(v->im, start, tg_vp_name(&scope, axis ? "L_y" : "L_x")).text);
  }
  if (tg_first_use(v->im, "bounds", &name))
    tg_put(v->im, TG_IN_HELPERS, "const %s = vec4(%s, %s)  # For a figure's axes.", name, ends[0], ends[1]);
  return name;
}

static void write_view(void *context) {
  view *w = context;
  tg_importer *im = w->v->im;
  const char *value = formula_of(w, "whatToPlot", false), *range = range_of(w);
  const bool line = w->v->sides == 2,
             surface =
                 !line && (tg_same(tg_vp_text(&w->settings, "plotType"), "surface") || is_on(w, "threeD"));
  settings list = {0};
  if (line) {
    put_line(w, &list);
  } else {
    put(&list, "colours", colours_of(w));
    if (!surface) put(&list, "smooth", "1");
    if (is_on(w, "contours"))
      put(&list, "contours", tg_spell_number(im, fmin(fmax(number_of(w, "contourNum"), 2), 100)));
    if (!surface) put_layers(w, &list);
    if (surface && is_on(w, "customSurface")) put(&list, "height", formula_of(w, "surfaceFun", false));
    if (surface && (is_on(w, "overlay") || is_on(w, "vectorField")))
      tg_note(im, "a surface's curve and arrows are left out");
    if (is_on(w, "colourbar")) put(&list, "bar", "1");
    put(&list, "extent", bounds(w->v));
  }
  if (is_on(w, "timeDisplay")) put(&list, "time", "1");

  const char *name = view_name(w, value);
  const char *text = surface                ? tg_spell(im, "%s as surface {\n  value = %s", name, value)
                     : tg_same(name, value) ? name
                                            : tg_spell(im, "%s = %s", name, value);
  if (range) text = tg_spell(im, surface ? "%s\n  range = %s" : "%s in %s", text, range);
  for (const tg_given_name *s = list.all; s < list.all + list.count; s++)
    text = !surface && tg_same(s->name, "1") && !tg_is_among(s->key, "curve relief")
               ? tg_spell(im, "%s, %s", text, s->key)
               : tg_spell(im, surface ? "%s\n  %s = %s" : "%s, %s %s", text, s->key, s->name);
  text = tg_spell(im, "view %s%s", text, surface ? "\n}" : "");
  for (int length; *text; text += length + (text[length] != 0)) {
    length = (int)strcspn(text, "\n");
    tg_put(im, TG_IN_VIEWS, "%.*s", length, text);
  }
  w->count++;
}

// ---- Probes and integrals ----

static tg_piece total(const view *w, const char *key) {
  vp_model *v = w->v;
  const vp_scope scope = tg_vp_scope(v);
  tg_piece value = tg_vp_print(&scope, tg_vp_setting(v, &w->settings, key));
  if (v->domain.term) value = tg_piece_choose(v->im, tg_vp_inside(&scope), value, tg_word("0"));
  return TG_PIECE(v->im, PRODUCT, "sum(%s) * %s%s", value.text, tg_vp_name(&scope, "dx").text,
                  v->sides > 2 ? " ^ 2" : "");
}

static const char *probe(const view *w) {
  vp_model *v = w->v;
  tg_importer *im = v->im;
  const char *key = tg_is_among(tg_vp_text(&w->settings, "probeFun"), "DEFAULT") ? "whatToPlot" : "probeFun";
  if (tg_same(tg_vp_text(&w->settings, "probeType"), "integral")) return total(w, key).text;
  vp_scope scope = tg_vp_scope(v);
  scope.numbers_only = true;
  const char *cell[] = {"0", "0"};
  for (int axis = 0; axis < v->sides / 2; axis++) {
    const tg_piece place = tg_vp_print(&scope, tg_vp_setting(v, &w->settings, axis ? "probeY" : "probeX"));
    const tg_piece start = tg_vp_print(&scope, tg_vp_setting(v, v->settings, axis ? "minY" : "minX"));
    const tg_piece cells =
        tg_piece_join(im, tg_same(start.text, "0") ? place : tg_piece_join(im, place, "-", start), "/",
                      tg_vp_name(&scope, "dx"));
    cell[axis] = tg_spell(im, axis ? "height - 0.5 - %s" : "%s - 0.5", cells.text);
  }
  return tg_spell(im, "at(%s, %s, %s)", formula_of(w, key, false), cell[0], cell[1]);
}

static void write_records(void *context) {
  const view *w = context;
  tg_importer *im = w->v->im;
  const char *probed = is_on(w, "probing") ? probe(w) : NULL,
             *summed = is_on(w, "integrate") ? total(w, "whatToPlot").text : NULL;
  if (probed) tg_put(im, TG_IN_VIEWS, "record %s = %s", tg_new_name(im, "probe"), probed);
  if (summed) tg_put(im, TG_IN_VIEWS, "record %s = %s", tg_new_name(im, "integral"), summed);
  if (probed || summed)
    tg_put(im, TG_IN_VIEWS, "record every %.0f", fmax(1, floor(number_of(w, "numTimestepsPerFrame"))));
}

static void try_view(view *w, const tg_item *object) {
  tg_importer *im = w->v->im;
  w->settings = (vp_settings){object, w->v->settings};
  if (w->count == MOST_VIEWS)
    tg_note(im, "views after the first %d are left out", MOST_VIEWS);
  else if (!tg_attempt(im, write_view, w))
    tg_note(im, "a view is left out: %.500s", im->error.message);
}

void tg_vp_write_views(vp_model *v) {
  view w = {.v = v};
  const tg_item none = {0}, *list = tg_vp_item(v->settings, "views"), *first = list ? list->first : NULL,
                *active = first;
  double index = tg_parse_double(tg_vp_text(v->settings, "activeViewInd"), NULL);
  while (active && active->next && --index >= 0) active = active->next;
  try_view(&w, active ? active : &none);
  for (const tg_item *other = first; other; other = other->next)
    if (other != active) try_view(&w, other);
  w.settings.object = active ? active : &none;
  if (!tg_attempt(v->im, write_records, &w))
    tg_note(v->im, "the probe or integral is left out: %.500s", v->im->error.message);
  if (tg_vp_flag(v->settings, "blendImage"))
    tg_note(v->im, "the picture that is blended over the view is left out");
}
