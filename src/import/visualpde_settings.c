// From a link, an export or a file of presets to layers of settings, under their present names.
#include "import/visualpde.h"
#include "os/os.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_PARENTS = 32, MOST_QUERIES = 256 };

// A link holds only what differs from these. A setting that is not here is empty, zero or false.
static const char defaults[] =
    "{numSpecies: 2, speciesNames: 'u v w q', dimension: 2, domainScale: 100, spatialStep: 0.5, dt: 0.1,"
    "timesteppingScheme: 'Euler', numTimestepsPerFrame: 100, globalIntegralUpdatePeriod: 10, autoPauseAt: 10,"
    "initCond_1: 1, diffusionStr_1_1: 0.04, diffusionStr_2_2: 0.02, diffusionStr_3_3: 0.02,"
    "reactionStr_1: '-u*v^2 + 0.037*(1 - u)', reactionStr_2: 'u*v^2 - (0.037 + 0.06)*v',"
    "reactionStr_3: 'u*v^2 - (0.037 + 0.06)*v', timescale_1: 1, timescale_2: 1, timescale_3: 1, timescale_4: "
    "1,"
    "domainIndicatorFun: '(L_min/2)^2 - ((x - L_x/2)^2 + (y - L_y/2)^2)',"
    "imagePathOne: 'Sofya.webp', imagePathTwo: 'Alan.webp',"
    "brushEnabled: true, brushType: 'circle', brushAction: 'replace', brushRadius: 5, brushValue: 1,"
    "whatToDraw: 'v', whatToPlot: 'v', plotType: 'plane', colourmap: 'turbo', maxColourValue: 1, contourNum: "
    "5,"
    "probeFun: 'DEFAULT', probeType: 'integral', overlayExpr: 1, arrowX: 'L_x/2 - x', arrowY: 'L_y/2 - y', "
    "arrowColour: 0x00ffff}";

// The short keys of a link, for the settings that are read here.
static const char *const short_keys[][2] = {{"a", "autoSetColourRange"},
                                            {"aV", "algebraicV"},
                                            {"aVi", "activeViewInd"},
                                            {"aW", "algebraicW"},
                                            {"ap", "autoPause"},
                                            {"apa", "autoPauseAt"},
                                            {"ba", "brushAction"},
                                            {"be", "brushEnabled"},
                                            {"br", "brushRadius"},
                                            {"bv", "brushValue"},
                                            {"c", "colourmap"},
                                            {"cb", "colourbar"},
                                            {"cC", "contourColour"},
                                            {"cD", "crossDiffusion"},
                                            {"cN", "contourNum"},
                                            {"co", "contours"},
                                            {"cu", "customSurface"},
                                            {"d", "domainIndicatorFun"},
                                            {"di", "dimension"},
                                            {"dr", "drawIn3D"},
                                            {"ds", "domainScale"},
                                            {"dv", "domainViaIndicatorFun"},
                                            {"e", "emboss"},
                                            {"fc", "flippedColourmap"},
                                            {"i", "integrate"},
                                            {"iS", "initialState"},
                                            {"io", "imagePathOne"},
                                            {"it", "imagePathTwo"},
                                            {"k", "kineticParams"},
                                            {"ma", "maxColourValue"},
                                            {"mi", "minColourValue"},
                                            {"mas", "maxSurfaceValue"},
                                            {"mis", "minSurfaceValue"},
                                            {"n", "numSpecies"},
                                            {"na", "numAlgebraicSpecies"},
                                            {"nT", "numTimestepsPerFrame"},
                                            {"o", "oneDimensional"},
                                            {"oC", "overlayColour"},
                                            {"oF", "overlayExpr"},
                                            {"ov", "overlay"},
                                            {"p", "preset"},
                                            {"pa", "parent"},
                                            {"pT", "plotType"},
                                            {"sF", "surfaceFun"},
                                            {"sn", "speciesNames"},
                                            {"sp", "spatialStep"},
                                            {"sq", "squareCanvas"},
                                            {"tb", "brushType"},
                                            {"td", "timeDisplay"},
                                            {"ts", "timesteppingScheme"},
                                            {"v", "views"},
                                            {"wd", "whatToDraw"},
                                            {"wp", "whatToPlot"}};

// Settings of a species, or of a pair. Their short and their old names end in U, V, W or Q.
static const struct {
  const char *name, *brief, *old;
  size_t letters;
} of_species[] = {{"boundaryConditions", "b", "boundaryConditions", 1},
                  {"initCond", "c", "clearValue", 1},
                  {"comboStr", "cs", "comboStr", 1},
                  {"diffusionStr", "d", "diffusionStr", 2},
                  {"dirichletStr", "d", "dirichletStr", 1},
                  {"neumannStr", "n", "neumannStr", 1},
                  {"reactionStr", "r", "reactionStr", 1},
                  {"robinStr", "ro", "robinStr", 1}};

static const char *present_name(tg_importer *im, const char *key, bool brief) {
  static const char letters[] = "UVWQ";
  for (int i = 0; brief && i < TG_COUNT(short_keys); i++)
    if (tg_same(key, short_keys[i][0])) return short_keys[i][1];
  for (int i = 0; i < TG_COUNT(of_species); i++) {
    const char *stem = brief ? of_species[i].brief : of_species[i].old, *name = of_species[i].name;
    if (strncmp(key, stem, strlen(stem)) != 0) continue;
    const char *rest = key + strlen(stem);
    if (strlen(rest) != of_species[i].letters || rest[strspn(rest, letters)]) continue;
    for (; *rest; rest++) name = tg_spell(im, "%s_%d", name, (int)(strchr(letters, *rest) - letters) + 1);
    return name;
  }
  return !brief && tg_same(key, "typeOfBrush") ? "brushType" : key;
}

const tg_item *tg_vp_item(const vp_settings *settings, const char *key) {
  const tg_item *item = NULL;
  for (; settings && !item; settings = settings->under) item = tg_item_member(settings->object, key);
  return item;
}

const char *tg_vp_text(const vp_settings *settings, const char *key) {
  const tg_item *item = tg_vp_item(settings, key);
  return item && item->text ? item->text : "";
}

bool tg_vp_flag(const vp_settings *settings, const char *key) {
  return tg_is_among(tg_vp_text(settings, key), "true 1");
}

static const vp_settings *put_over(tg_importer *im, const tg_item *object, const vp_settings *under) {
  vp_settings *settings = TG_MAKE(im, vp_settings, 1);
  *settings = (vp_settings){object, under};
  return settings;
}

static const vp_settings *set(tg_importer *im, const vp_settings *under, const char *key, const char *text) {
  tg_item *items = TG_MAKE(im, tg_item, 2);
  items[0].first = &items[1];
  items[1] = (tg_item){.key = key, .text = text};
  return put_over(im, items, under);
}

// ---- Presets ----

// The next `presets["NAME"] =` that starts a line. Gives the text after it, or NULL.
static const char *next_preset(tg_importer *im, const char *at, const char **name) {
  for (; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\n")) {
    if (strncmp(at, "presets[", 8) != 0 || (at[8] != '"' && at[8] != '\'')) continue;
    const size_t length = strcspn(at + 9, "\"'\n");
    const char *after = at + 9 + length;
    after += strspn(after, "\"'] \t");
    if (*after != '=') continue;
    *name = memcpy(TG_MAKE(im, char, length + 1), at + 9, length);
    return after + 1;
  }
  return NULL;
}

static tg_item *find_preset(tg_importer *im, const char *own, const char *wanted) {
  const char *files[] = {own, im->desc->presets}, *found = NULL, *name;
  tg_suggestion suggestion = {.wanted = wanted};
  for (int i = 0; i < TG_COUNT(files) && !found; i++)
    for (const char *at = files[i]; at && (at = next_preset(im, at, &name)); tg_suggest(&suggestion, name))
      if (strcasecmp(name, wanted) == 0) found = at;
  if (found) return tg_read_object(im, found);
  if (suggestion.best)
    tg_give_up(im, "there is no preset '%.100s'; did you mean '%.100s'?", wanted, suggestion.best);
  tg_give_up(im,
             "it needs VisualPDE's preset '%.100s'%s. Open it there and share the long link, which has "
             "'?options='; or "
             "give `twingrid import --presets FILE` the file sim/scripts/RD/presets.js of VisualPDE's source",
             wanted, im->desc->presets ? ", which the file of presets lacks" : "");
}

static const vp_settings *load(tg_importer *im, const char *own, tg_item *object, const vp_settings *under,
                               int depth) {
  if (depth == MOST_PARENTS)
    tg_give_up(im, "a preset is its own parent, or has over %d of them", MOST_PARENTS);
  const bool brief = tg_item_member(object, "p");
  for (tg_item *item = object->first; item; item = item->next) {
    if (brief) item->key = present_name(im, item->key, true);
    const char *name = present_name(im, item->key, false);
    if (name != item->key && !tg_item_member(object, name)) item->key = name;
  }
  const tg_item *parent = tg_item_member(object, "parent");
  if (parent && parent->text && !tg_is_among(parent->text, "null default"))
    under = load(im, own, find_preset(im, own, parent->text), under, depth + 1);
  const vp_settings *settings = put_over(im, object, under);
  // Older files mark each algebraic species, and VisualPDE counts the marks whatever they say.
  const int marks = !!tg_item_member(object, "algebraicV") + !!tg_item_member(object, "algebraicW") +
                    !!tg_item_member(object, "algebraicQ");
  if (marks && tg_parse_double(tg_vp_text(settings, "numAlgebraicSpecies"), NULL) == 0)
    settings = set(im, settings, "numAlgebraicSpecies", tg_spell(im, "%d", marks));
  return settings;
}

// ---- Links ----

static const char *unescape(tg_importer *im, const char *text, size_t length) {
  char *plain = TG_MAKE(im, char, length + 1), *end = plain;
  for (size_t i = 0; i < length; i++)
    if (text[i] == '%' && i + 2 < length && isxdigit((unsigned char)text[i + 1]) &&
        isxdigit((unsigned char)text[i + 2])) {
      *end++ = (char)strtol((const char[]){text[i + 1], text[i + 2], 0}, NULL, 16);
      i += 2;
    } else if (text[i] != '\n' && text[i] != '\r') { // mail breaks long links
      *end++ = text[i] == '+' ? ' ' : text[i];
    }
  return plain;
}

static tg_item *read_query(tg_importer *im, const char *link) {
  tg_item *query = TG_MAKE(im, tg_item, 1), **tail = &query->first;
  int count = 0;
  for (const char *at = link + strcspn(link, "?"); *at && *at != '#'; tail = &(*tail)->next) {
    if (++count > MOST_QUERIES) tg_give_up(im, "the link has more parts than the limit of %d", MOST_QUERIES);
    at += strncmp(at, "&amp;", 5) == 0 ? 5 : 1;
    const size_t length = strcspn(at, "&#"), key = strcspn(at, "=&#"), value = key + (key < length);
    *tail = TG_MAKE(im, tg_item, 1);
    **tail = (tg_item){.key = unescape(im, at, key), .text = unescape(im, at + value, length - value)};
    at += length;
  }
  return query;
}

static const vp_settings *read_link(tg_importer *im, const char *link, const vp_settings *settings) {
  tg_item *query = read_query(im, link);
  const tg_item *preset = tg_item_member(query, "preset"), *options = tg_item_member(query, "options");
  if (!preset && !options)
    tg_give_up(
        im,
        "%s. Nothing is fetched from here: open it in VisualPDE, and either share the long link, which has "
        "'?options=', or save the text that its Export button copies",
        tg_item_member(query, "mini") ? "only VisualPDE's server knows what a short link stands for"
                                      : "the link holds no simulation");
  if (preset) settings = load(im, NULL, find_preset(im, NULL, preset->text), settings, 0);
  if (options) {
    const char *json = tg_lz_string_expand(im, options->text);
    if (!json) tg_give_up(im, "the link is damaged or cut short; copy the whole of it again");
    settings = load(im, NULL, tg_read_object(im, json), settings, 0);
  }
  for (tg_item *item = query->first; item; item = item->next)
    if (tg_same(item->key, "view")) item->key = "activeViewInd";
  return load(im, NULL, query, settings, 0); // a link may also give any setting by name
}

const vp_settings *tg_vp_read_settings(tg_importer *im, const char *text) {
  const vp_settings *base = put_over(im, tg_read_object(im, defaults), NULL);
  const char *wanted = im->desc->preset, *name, *other;
  const char *first = tg_import_is_link(text) || *text == '{' ? NULL : next_preset(im, text, &name);
  if (wanted && !first)
    tg_give_up(im, "--preset chooses from a file of VisualPDE's presets, which this is not");
  if (tg_import_is_link(text)) return read_link(im, text, base);
  if (*text == '{') return load(im, NULL, tg_read_object(im, text), base, 0);
  if (!first) tg_give_up(im, "it is not a VisualPDE link or export, or a Ready pattern");
  if (!wanted && next_preset(im, first, &other))
    tg_give_up(im, "it holds several presets; choose one, as in `twingrid import FILE --preset '%.100s'`",
               name);
  return load(im, text, wanted ? find_preset(im, text, wanted) : tg_read_object(im, first), base, 0);
}
