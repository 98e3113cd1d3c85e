// VTK image data (.vti) for ParaView: one point for each cell, as raw floats after the XML.
#include "base/base.h"
#include "io/formats.h"

void tg_xml_put_attribute(tg_writer *writer, const char *text) {
  for (; *text; text++) {
    const char *entity = *text == '&'   ? "&amp;"
                         : *text == '<' ? "&lt;"
                         : *text == '>' ? "&gt;"
                         : *text == '"' ? "&quot;"
                                        : NULL;
    if (entity)
      tg_writer_text(writer, entity);
    else
      tg_writer_write(writer, (unsigned char)*text < ' ' ? " " : text, 1);
  }
}

bool tg_vtk_recognise(const void *bytes, size_t size) {
  static const char root[] = "<VTKFile";
  for (size_t at = 0; at < 1024 && at + sizeof root <= size; at++)
    if (memcmp((const char *)bytes + at, root, sizeof root - 1) == 0) return true;
  return false;
}

void tg_vtk_put(tg_writer *writer, const tg_raster *raster, const char *name) {
  const int right = raster->width - 1, top = raster->height - 1, back = tg_raster_size(raster).depth - 1;
  char start[512];
  tg_format(
      start, sizeof start,
      "<?xml version=\"1.0\"?>\n"
      "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
      "  <ImageData WholeExtent=\"0 %d 0 %d 0 %d\" Origin=\"0 0 0\" Spacing=\"%s %s %s\">\n"
      "    <Piece Extent=\"0 %d 0 %d 0 %d\">\n"
      "      <PointData Scalars=\"",
      right, top, back, tg_float_text(raster->cell_width > 0 ? raster->cell_width : 1).text,
      tg_float_text(raster->cell_height > 0 ? raster->cell_height : 1).text,
      tg_float_text(raster->cell_depth > 0 ? raster->cell_depth : 1).text, right, top, back);
  tg_writer_text(writer, start);
  tg_xml_put_attribute(writer, name);
  tg_writer_text(writer, "\">\n        <DataArray type=\"Float32\" Name=\"");
  tg_xml_put_attribute(writer, name);
  tg_writer_text(writer, "\" format=\"appended\" offset=\"0\"/>\n"
                         "      </PointData>\n"
                         "    </Piece>\n"
                         "  </ImageData>\n"
                         "  <AppendedData encoding=\"raw\">\n_");

  const size_t row_bytes = (size_t)raster->width * sizeof(float);
  const uint64_t bytes = (uint64_t)row_bytes * (uint64_t)tg_size_rows(tg_raster_size(raster));
  tg_writer_write(writer, &bytes, sizeof bytes);
  // VTK's y runs upwards and its z towards the eye, so the last row of the last layer goes first. ParaView
  // then shows what the viewer does.
  for (int z = back; z >= 0; z--)
    for (int y = top; y >= 0; y--)
      tg_writer_write(writer, raster->values + (size_t)(z * raster->height + y) * (size_t)raster->width,
                      row_bytes);
  tg_writer_text(writer, "\n  </AppendedData>\n</VTKFile>\n");
}
