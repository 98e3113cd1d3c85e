// VisualPDE's boundary conditions and implicit domains.
//
// A condition does one of two things. It *holds* the outermost cells, or those outside the domain, at a
// value. Or it gives the *ghost cell* that the equations read beyond them.
#include "import/visualpde.h"
#include "os/os.h"

static const char *const side_names[VP_SIDES] = {"left", "right", "top", "bottom"};
static const char *const on_side[VP_SIDES] = {"x == 0", "x == width - 1", "y == 0", "y == height - 1"};

// In the order in which VisualPDE applies them.
static const char *const kinds[] = {"periodic", "dirichlet", "neumann", "ghost", "robin"};
enum { PERIODIC, DIRICHLET, NEUMANN, GHOST, ROBIN };

static int find_word(const char *word, const char *const *words, int count) {
  while (count-- && strcasecmp(word, words[count]) != 0) continue;
  return count;
}

static void add_hold(vp_model *v, vp_species *species, int where, vp_formula value) {
  if (species->hold_count == VP_MOST_HOLDS)
    tg_give_up(v->im, "'%s' has over %d Dirichlet conditions", species->name, VP_MOST_HOLDS);
  species->holds[species->hold_count].where = where;
  species->holds[species->hold_count++].value = value;
}

static void set_ghost(vp_species *species, int side, int kind, vp_formula value) {
  if (kind < species->ghost[side].rank) return;
  species->ghost[side].value = value;
  species->ghost[side].rank = kind;
  species->ghost[side].is_slope = kind != GHOST;
}

// As in "Left: Dirichlet = 0; Top: Neumann = 1".
static void read_mixed(vp_model *v, vp_species *species, const char *key) {
  tg_importer *im = v->im;
  for (const char *at = tg_vp_text(v->settings, key); *(at += strspn(at, "; \t\r\n"));) {
    const int length = (int)strcspn(at, ";");
    const char *entry = tg_spell(im, "%.*s", length, at);
    at += length;
    im->subject = key;
    tg_scanner s = tg_scan(im, entry, false);
    const int side = find_word(tg_scan_name(&s), side_names, VP_SIDES);
    const int kind = tg_scan_accept(&s, ":") ? find_word(tg_scan_name(&s), kinds, TG_COUNT(kinds)) : -1;
    im->subject = NULL;
    if (side < 0 || kind < 0 || (kind != PERIODIC && !tg_same(s.token, "="))) {
      tg_note(im, "'%.100s' is not like 'Left: Dirichlet = 0', so it has no effect, here or in VisualPDE",
              entry);
      continue;
    }
    if (kind == PERIODIC || side >= v->sides) continue;
    species->walled[side / 2] = true;
    if (kind == DIRICHLET)
      add_hold(v, species, side, tg_vp_formula(v, key, s.rest));
    else
      set_ghost(species, side, kind, tg_vp_formula(v, key, s.rest));
  }
}

void tg_vp_read_walls(vp_model *v, int s) {
  tg_importer *im = v->im;
  vp_species *species = &v->species[s];
  const char *name = tg_vp_text(v->settings, tg_spell(im, "boundaryConditions_%d", s + 1));
  int kind = *name ? find_word(name, kinds, TG_COUNT(kinds)) : PERIODIC;
  if (v->domain.term && kind != NEUMANN) kind = DIRICHLET;
  if (kind < 0 && tg_same(name, "combo")) {
    read_mixed(v, species, tg_spell(im, "comboStr_%d", s + 1));
    return;
  }
  if (kind < 0 || kind == GHOST) tg_give_up(im, "there is no boundary condition '%.60s'", name);
  if (kind == PERIODIC) return;
  species->walled[0] = true;
  species->walled[1] = v->sides > 2;
  const vp_formula value = tg_vp_setting(v, v->settings, tg_spell(im, "%sStr_%d", kinds[kind], s + 1));
  for (int side = 0; side < v->sides && kind != DIRICHLET; side++) set_ghost(species, side, kind, value);
  if (v->domain.term)
    add_hold(v, species, VP_OUTSIDE, kind == DIRICHLET ? value : tg_vp_formula(v, value.key, "0"));
  else if (kind == DIRICHLET)
    add_hold(v, species, VP_EVERY_SIDE, value);
}

const char *tg_vp_edges(const vp_model *v, int s) {
  const vp_species *species = &v->species[s];
  const char *list = "", *first = NULL;
  bool alike = true;
  for (int side = 0; side < v->sides; side++) {
    const char *edge = !species->walled[side / 2]                              ? "wrap"
                       : species->ghost[side].value.term && !v->ghosts_by_hand ? "reflect"
                                                                               : "clamp";
    if (!first) first = edge;
    alike &= tg_same(edge, first);
    if (species->walled[side / 2])
      list = tg_spell(v->im, "%s%s%s %s", list, *list ? ", " : "", side_names[side], edge);
  }
  return alike ? first : list;
}

// ---- Domains ----

static const char *add_argument(tg_importer *im, const char *list, const char *argument) {
  return tg_spell(im, "%s%s%s", list, *list ? ", " : "", argument);
}

// It is a function of all that it reads, since a wall is found by trying it in the cells around.
tg_piece tg_vp_domain(const vp_scope *scope) {
  vp_model *v = scope->v;
  tg_importer *im = v->im;
  vp_scope own = tg_vp_scope(v);
  const char *declared = "", *given = "", *name;
  for (int axis = 0; axis < v->sides / 2 && v->domain.reads & VP_READS_PLACE; axis++) {
    declared = add_argument(im, declared, tg_vp_name(&own, axis ? "y" : "x").text);
    given = add_argument(im, given, tg_vp_name(scope, axis ? "y" : "x").text);
  }
  if (v->domain.reads & VP_READS_TIME)
    declared = add_argument(im, declared, "time"), given = add_argument(im, given, scope->time.text);
  for (int s = 0; s < v->count; s++)
    if (v->domain.reads >> s & 1)
      declared = add_argument(im, declared, own.value[s]), given = add_argument(im, given, scope->value[s]);
  if (v->domain.reads & (VP_READS_SLOPE | VP_READS_ELSEWHERE) || !*declared)
    return tg_piece_join(im, tg_vp_print(scope, v->domain), ">", tg_word("0"));
  if (tg_first_use(im, "domain", &name)) {
    if (v->ghosts_by_hand && v->domain.reads & VP_READS_PICTURE)
      own.at[0] = tg_vp_name(&own, "x"); // not only at centres
    tg_piece rule = tg_vp_print(&own, v->domain);
    if (rule.binding > TG_BINDS_ORDER || rule.binding == TG_BINDS_CHOICE)
      rule = tg_piece_join(im, rule, ">", tg_word("0"));
    tg_put(im, TG_IN_HELPERS, "fn %s(%s) = %s", name, declared, rule.text);
  }
  return TG_PIECE(im, WHOLE, "%s(%s)", name, given);
}

// The first and last columns are always outside.
tg_piece tg_vp_inside(const vp_scope *scope) {
  const vp_model *v = scope->v;
  bool plain = !(v->domain.reads & VP_READS_TIME) || tg_same(scope->time.text, "time");
  for (int s = 0; s < v->count; s++)
    plain &= !(v->domain.reads >> s & 1) || tg_same(scope->value[s], v->species[s].name);
  const char *name;
  if (plain && !tg_first_use(v->im, "inside", &name)) return tg_word(name);
  const vp_scope own = plain ? tg_vp_scope(scope->v) : *scope;
  const tg_piece rule =
      tg_piece_join(v->im, tg_vp_domain(&own), "&&", (tg_piece){"x > 0 && x < width - 1", TG_BINDS_AND});
  if (plain) tg_put(v->im, TG_IN_HELPERS, "const %s = %s", name, rule.text);
  return plain ? tg_word(name) : rule;
}

tg_piece tg_vp_held(const vp_scope *scope, int s, tg_piece otherwise) {
  const vp_model *v = scope->v;
  const vp_species *species = &v->species[s];
  vp_scope own = *scope;
  own.names_slopes = false;
  for (int i = 0; i < species->hold_count; i++) {
    const int where = species->holds[i].where;
    const tg_piece value = tg_vp_print(&own, species->holds[i].value);
    const char *name = where < VP_SIDES ? on_side[where] : NULL;
    if (where == VP_EVERY_SIDE && tg_first_use(v->im, "on_wall", &name))
      tg_put(v->im, TG_IN_HELPERS, "const %s = x == 0 || x == width - 1%s", name,
             v->sides > 2 ? " || y == 0 || y == height - 1" : "");
    otherwise = where == VP_OUTSIDE ? tg_piece_choose(v->im, tg_vp_inside(&own), otherwise, value)
                                    : tg_piece_choose(v->im, tg_word(name), value, otherwise);
  }
  return otherwise;
}

// ---- Ghost cells ----

// Whether the domain ends on that side. It is tried a little past the next cell's centre.
static const char *domain_ends(const vp_scope *scope, int side) {
  tg_importer *im = scope->v->im;
  const vp_scope there = tg_vp_moved(scope, side, 1.25);
  const tg_piece open = tg_vp_domain(&there);
  const char *rule = tg_spell(im, open.binding == TG_BINDS_WHOLE ? "!%s" : "!(%s)", open.text), *name;
  if (scope->v->domain.reads & VP_READS_SPECIES) return rule; // it may read the ghosts of earlier species
  if (tg_first_use(im, tg_spell(im, "ends_%s", side_names[side]), &name))
    tg_put(im, TG_IN_STEP, "  let %s = %s", name, rule);
  return name;
}

static tg_piece sloped(const vp_scope *scope, const char *from, const char *cells, tg_piece slope) {
  tg_importer *im = scope->v->im;
  if (tg_same(slope.text, "0")) return tg_word(from);
  return tg_piece_add(im, tg_word(from),
                      tg_piece_times(im, tg_piece_times(im, tg_word(cells), tg_vp_name(scope, "dx")), slope));
}

static void write_ghost(vp_scope *scope, const vp_scope *before, int s, int side) {
  static const char *const near_side[VP_SIDES] = {"x < 2", "x > width - 3", "y < 2", "y > height - 3"};
  tg_importer *im = scope->v->im;
  const vp_species *species = &scope->v->species[s];
  tg_piece ghost = tg_vp_print(before, species->ghost[side].value);
  const tg_piece slope = ghost;
  const char *where = on_side[side];
  if (species->ghost[side].is_slope) ghost = sloped(scope, scope->beside[s][side ^ 1], "2", slope);
  if (scope->v->domain.term) { // where the domain is one cell wide, there is no second cell to read
    where = tg_spell(im, "%s || %s", domain_ends(scope, side), near_side[side]);
    ghost = tg_piece_choose(im, tg_word(domain_ends(scope, side ^ 1)),
                            sloped(scope, species->name, "1", slope), ghost);
  }
  const char *name = tg_new_name(im, tg_spell(im, "%s_%s", species->name, side_names[side]));
  tg_put(im, TG_IN_STEP, "  let %s = %s", name,
         tg_piece_choose(im, tg_word(where), ghost, tg_word(scope->beside[s][side])).text);
  scope->beside[s][side] = name;
}

void tg_vp_write_ghosts(vp_scope *scope) {
  const vp_model *v = scope->v;
  const vp_scope before = *scope; // a condition's own derivatives see no ghosts
  for (int rank = NEUMANN; rank <= ROBIN && v->ghosts_by_hand; rank++)
    for (int s = 0; s < v->count; s++)
      for (int side = 0; side < v->sides; side++)
        if (v->species[s].ghost[side].rank == rank) write_ghost(scope, &before, s, side);
}
