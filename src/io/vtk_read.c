// Reads VTK image data (.vti). Expat reads the XML, as far as any appended data, which need not be text.
#include "io/formats.h"
#include "io/vtk_private.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ARRAYS = 1024, MOST_COMPONENTS = 256, CHUNK = 1 << 20 };

typedef struct candidate {
  const char *name;
  const char *const *attributes;
  bool of_cells; // and not of points
  bool active;   // the file names it as the one to show
  tg_slice text;
} candidate;

typedef struct document {
  XML_Parser parser;
  const char *bytes;
  tg_arena arena;
  bool out_of_memory;
  const char *const *file, *const *image, *const *piece, *const *group,
                                                             *const *appended; // those elements' attributes
  bool of_cells, in_array;
  int pieces;
  candidate *arrays;
  int array_count;
  const char *after_appended;
} document;

/* ---- The XML ---- */

static const char *attribute(const char *const *attributes, const char *name, const char *otherwise) {
  for (; attributes && *attributes; attributes += 2)
    if (!strcmp(*attributes, name)) return attributes[1];
  return otherwise;
}

static const char *const *keep(document *d, const char **attributes) {
  int count = 0;
  while (attributes[count]) count++;
  const char **kept = TG_NEW(&d->arena, const char *, count + 1);
  d->out_of_memory |= !kept;
  for (int i = 0; i < count && !d->out_of_memory; i++)
    d->out_of_memory = !(kept[i] = tg_arena_copy(&d->arena, attributes[i], strlen(attributes[i])));
  return d->out_of_memory ? NULL : kept;
}

static const char *tag_start(const document *d) { return d->bytes + XML_GetCurrentByteIndex(d->parser); }
static const char *tag_end(const document *d) { return tag_start(d) + XML_GetCurrentByteCount(d->parser); }

static void add_array(document *d, const char **attributes) {
  candidate *array = TG_PUSH(&d->arena, d->arrays, d->array_count);
  d->out_of_memory |= !array;
  if (!array) return;
  array->attributes = keep(d, attributes);
  array->name = attribute(array->attributes, "Name", "");
  array->of_cells = d->of_cells;
  array->active = !strcmp(array->name, attribute(d->group, "Scalars", "-"));
  array->text.at = tag_end(d);
  d->in_array = true;
}

// An array's text ends at the next tag, which may be one of its own children.
static void end_text(document *d) {
  if (d->in_array) d->arrays[d->array_count - 1].text.end = tag_start(d);
  d->in_array = false;
}

static void on_start(void *context, const char *name, const char **attributes) {
  document *d = context;
  end_text(d);
  if (!strcmp(name, "VTKFile")) d->file = keep(d, attributes);
  if (!strcmp(name, "ImageData")) d->image = keep(d, attributes);
  if (!strcmp(name, "Piece") && d->pieces++ == 0) d->piece = keep(d, attributes);
  if (!strcmp(name, "PointData") || !strcmp(name, "CellData"))
    d->group = keep(d, attributes), d->of_cells = *name == 'C';
  if (!strcmp(name, "DataArray") && d->group && d->array_count <= MOST_ARRAYS) add_array(d, attributes);
  if (strcmp(name, "AppendedData") != 0) return;
  d->appended = keep(d, attributes);
  d->after_appended = tag_end(d);
  XML_StopParser(d->parser, XML_FALSE);
}

static void on_end(void *context, const char *name) {
  document *d = context;
  end_text(d);
  if (!strcmp(name, "PointData") || !strcmp(name, "CellData")) d->group = NULL;
}

static bool parse(document *d, size_t size, tg_error *error) {
  XML_SetUserData(d->parser, d);
  XML_SetElementHandler(d->parser, on_start, on_end);
  bool ok = true;
  for (size_t done = 0; ok && done < size; done += CHUNK)
    ok = XML_Parse(d->parser, d->bytes + done, (int)(size - done < CHUNK ? size - done : CHUNK),
                   size - done <= CHUNK) == XML_STATUS_OK;
  if (d->out_of_memory || XML_GetErrorCode(d->parser) == XML_ERROR_NO_MEMORY) return tg_fail_memory(error);
  if (!ok && !d->appended)
    return tg_fail(error, TG_ERROR_INPUT, "its XML is damaged on line %lu: %s",
                   (unsigned long)XML_GetCurrentLineNumber(d->parser),
                   XML_ErrorString(XML_GetErrorCode(d->parser)));
  if (!d->image)
    return tg_fail(error, TG_ERROR_INPUT, "it is VTK's %.40s, and only ImageData is read",
                   attribute(d->file, "type", "?"));
  if (d->array_count > MOST_ARRAYS)
    return tg_fail(error, TG_ERROR_INPUT, "it is over the limit of %d arrays", MOST_ARRAYS);
  if (d->pieces != 1) return tg_fail(error, TG_ERROR_INPUT, "it has %d pieces; save it as one", d->pieces);
  return true;
}

/* ---- What it says ---- */

// Leaves `values` alone if there is no such attribute.
static bool read_numbers(const char *const *attributes, const char *name, double *values, int count,
                         tg_error *error) {
  const char *text = attribute(attributes, name, NULL), *end;
  for (int i = 0; text && i < count; i++, text = end) {
    values[i] = tg_parse_double(text, &end);
    if (end == text || !(fabs(values[i]) < 0x1p60))
      return tg_fail(error, TG_ERROR_INPUT, "its %s is not %d number%s", name, count, count > 1 ? "s" : "");
  }
  return true;
}

// The array with the field's name, or else the only one, or else the active one. "v.y" is part of an array
// "v".
static const candidate *choose(const document *d, const char *field, tg_error *error) {
  const candidate *found = NULL, *vector = NULL, *active = NULL;
  tg_text names = {0};
  for (const candidate *array = d->arrays; array < d->arrays + d->array_count; array++) {
    const size_t length = strlen(array->name);
    if (!strcmp(array->name, field)) found = array;
    if (!strncmp(array->name, field, length) && field[length] == '.') vector = array;
    if (d->array_count == 1 || (array->active && !*field)) active = array;
    tg_text_printf(&names, "%s'%.60s'", names.size ? ", " : "", array->name);
  }
  found = found ? found : vector ? vector : active;
  if (!found)
    tg_fail(error, TG_ERROR_INPUT, "it has no array named '%.100s'; it has %.900s", field,
            names.data ? names.data : "none");
  tg_text_free(&names);
  return found;
}

static bool read_type(const char *type, tg_vtk_array *array, tg_error *error) {
  static const struct {
    const char *name;
    char kind;
    int size;
  } types[] = {{"Float32", 'f', 4}, {"Float64", 'f', 8}, {"Int8", 'i', 1},  {"Int16", 'i', 2},
               {"Int32", 'i', 4},   {"Int64", 'i', 8},   {"UInt8", 'u', 1}, {"UInt16", 'u', 2},
               {"UInt32", 'u', 4},  {"UInt64", 'u', 8}};
  const int row = TG_FIND("type", type, types, TG_COUNT(types), error);
  if (row >= 0) array->kind = types[row].kind, array->item_size = types[row].size;
  return row >= 0;
}

static bool read_component(const candidate *chosen, const char *field, tg_vtk_array *array, tg_error *error) {
  double count = 1;
  if (!read_numbers(chosen->attributes, "NumberOfComponents", &count, 1, error)) return false;
  const char *dot = strrchr(field, '.');
  array->components = count >= 1 && count <= MOST_COMPONENTS ? (int)count : 0;
  array->component = count == 1 ? 0 : dot && dot[1] ? (int)strcspn("xyzw", dot + 1) : MOST_COMPONENTS;
  return array->component < array->components ||
         tg_fail(error, TG_ERROR_INPUT,
                 "its array '%.100s' has %g components; load it into the parts of a vector, such as v.x",
                 chosen->name, count);
}

static bool find_data(const document *d, const candidate *chosen, const char *end, tg_vtk_array *array,
                      tg_error *error) {
  const char *format = attribute(chosen->attributes, "format", "ascii"),
             *compressor = attribute(d->file, "compressor", "");
  array->big_endian = !strcmp(attribute(d->file, "byte_order", ""), "BigEndian");
  array->header_size = !strcmp(attribute(d->file, "header_type", ""), "UInt64") ? 8 : 4;
  array->encoding = !strcmp(format, "ascii") ? TG_VTK_ASCII : TG_VTK_BASE64;
  array->compressed = *compressor && array->encoding != TG_VTK_ASCII;
  if (array->compressed && strcmp(compressor, "vtkZLibDataCompressor") != 0)
    return tg_fail(error, TG_ERROR_INPUT, "it is packed by %.60s; save it with zlib, or with no compression",
                   compressor);
  array->data = chosen->text.end > chosen->text.at ? chosen->text : (tg_slice){end, end};
  if (strcmp(format, "appended") != 0) return true;
  double offset = 0;
  const char *mark = d->appended ? memchr(d->after_appended, '_', (size_t)(end - d->after_appended)) : NULL;
  if (!read_numbers(chosen->attributes, "offset", &offset, 1, error)) return false;
  if (!mark || offset < 0 || offset >= (double)(end - mark))
    return tg_fail(error, TG_ERROR_INPUT, "it is cut short");
  array->data = (tg_slice){mark + 1 + (size_t)offset, end};
  if (!strcmp(attribute(d->appended, "encoding", ""), "raw")) array->encoding = TG_VTK_RAW;
  return true;
}

static void flip(tg_raster *raster, int axis) {
  const tg_size size = tg_raster_size(raster);
  const size_t count = (size_t)size.along[axis];
  size_t stride = 1;
  for (int inner = 0; inner < axis; inner++) stride *= (size_t)size.along[inner];
  for (float *run = raster->values; run < raster->values + tg_size_cells(size); run += stride * count)
    for (size_t i = 0; i < count / 2 * stride; i++) {
      float *other = &run[(count - 1 - i / stride) * stride + i % stride], kept = *other;
      *other = run[i];
      run[i] = kept;
    }
}

// VTK's y and z run against ours. A file's own axes run against VTK's where its spacing or its matrix of
// directions is negative, as they often are in medical scans.
static void orient(const tg_map *map, const double spacing[TG_AXES],
                   const double direction[TG_AXES * TG_AXES], tg_raster *raster) {
  bool swapped = false;
  for (int axis = 0; axis < TG_AXES; axis++) swapped |= fabs(direction[axis * TG_AXES + axis]) < sqrt(0.5);
  if (swapped)
    tg_map_warn(map, "its Direction exchanges axes, and is passed over; it is loaded as it is stored");
  for (int axis = 0; axis < TG_AXES; axis++) {
    const bool backwards = (spacing[axis] < 0) != (!swapped && direction[axis * TG_AXES + axis] < 0);
    if (backwards != (axis != TG_X)) flip(raster, axis);
  }
}

static bool read_image(const document *d, size_t size, const tg_map *map, tg_raster *raster,
                       tg_error *error) {
  const tg_raster_desc *desc = map->desc;
  const char *field = desc->field ? desc->field : "";
  const candidate *chosen = choose(d, field, error);
  double extent[TG_SIDES] = {0}, spacing[TG_AXES] = {0}, direction[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  tg_vtk_array array = {0};
  if (!chosen || !read_numbers(d->piece, "Extent", extent, TG_SIDES, error) ||
      !read_numbers(d->image, "Spacing", spacing, TG_AXES, error) ||
      !read_numbers(d->image, "Direction", direction, TG_COUNT(direction), error) ||
      !read_type(attribute(chosen->attributes, "type", ""), &array, error) ||
      !read_component(chosen, field, &array, error) || !find_data(d, chosen, d->bytes + size, &array, error))
    return false;
  int64_t sides[TG_AXES];
  for (size_t axis = 0; axis < TG_AXES; axis++) {
    const int64_t steps = (int64_t)(extent[2 * axis + 1] - extent[2 * axis]);
    sides[axis] = chosen->of_cells && steps ? steps : steps + 1;
  }
  if (!tg_size_check((double)sides[0], (double)sides[1], (double)sides[2], "its image", error)) return false;
  array.points = (size_t)(sides[0] * sides[1] * sides[2]);
  if (!tg_vtk_array_check(&array, error) ||
      !tg_volume_allocate(raster, sides[0], sides[1], sides[2], error) ||
      !tg_vtk_array_unpack(&array, raster->values, error))
    return false;
  orient(map, spacing, direction, raster);
  if (raster->depth == 1 && !desc->volume) raster->depth = 0;
  raster->cell_width = (float)fabs(spacing[TG_X]);
  raster->cell_height = (float)fabs(spacing[TG_Y]);
  raster->cell_depth = raster->depth ? (float)fabs(spacing[TG_Z]) : 0;
  return true;
}

bool tg_vtk_decode(const void *bytes, size_t size, const tg_map *map, tg_raster *raster, tg_error *error) {
  *raster = (tg_raster){0};
  document d = {.parser = XML_ParserCreate(NULL), .bytes = bytes};
  const bool ok =
      d.parser ? parse(&d, size, error) && read_image(&d, size, map, raster, error) : tg_fail_memory(error);
  if (!ok) tg_raster_free(raster);
  XML_ParserFree(d.parser);
  tg_arena_free(&d.arena);
  return ok;
}
