// PNG through libpng, which checks every checksum. No transform that changes a sample's value is asked for.
#include "io/picture.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

// Deflate cannot do better than this, so a header that claims more is refused before any memory is taken.
enum { BEST_COMPRESSION = 1032 };

typedef struct decoder {
  const uint8_t *bytes;
  size_t size, offset;
  bool out_of_memory;
  tg_error *error;
} decoder;

static void on_error(png_structp png, png_const_charp message) {
  decoder *in = png_get_error_ptr(png);
  tg_fail(in->error, TG_ERROR_INPUT, "the PNG is damaged: %s", message);
  png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

static png_voidp on_allocate(png_structp png, png_alloc_size_t size) {
  void *memory = malloc(size);
  if (!memory) ((decoder *)png_get_mem_ptr(png))->out_of_memory = true;
  return memory;
}

static void on_free(png_structp png, png_voidp memory) {
  (void)png;
  free(memory);
}

static void on_read(png_structp png, png_bytep bytes, size_t size) {
  decoder *in = png_get_io_ptr(png);
  if (size > in->size - in->offset) png_error(png, "it is cut short");
  memcpy(bytes, in->bytes + in->offset, size);
  in->offset += size;
}

static bool read_pixels(png_structp png, png_infop info, decoder *in, tg_picture *picture) {
  png_set_read_fn(png, in, on_read);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // every optional chunk but tRNS
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  png_read_info(png, info);
  const size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
  if (!tg_picture_check_size((int64_t)width, (int64_t)height, in->error)) return false;
  if (png_get_rowbytes(png, info) * height / BEST_COMPRESSION > in->size) png_error(png, "it is cut short");

  *picture = (tg_picture){.width = (int)width,
                          .height = (int)height,
                          .bits = png_get_bit_depth(png, info) == 16 ? 16 : 8,
                          .grey = !(png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR),
                          .rgba = calloc(width * height, 4 * sizeof(uint16_t))};
  if (!picture->rgba) return tg_fail_memory(in->error);
  png_set_expand(png);
  png_set_expand_16(png); // times 257, which is undone below
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  for (int pass = 0; pass < passes; pass++)
    for (size_t y = 0; y < height; y++) png_read_row(png, (png_bytep)(picture->rgba + 4 * width * y), NULL);
  png_read_end(png, NULL);
  if (picture->bits == 8)
    for (size_t i = 0; i < 4 * width * height; i++) picture->rgba[i] >>= 8;
  return true;
}

static bool read_or_catch(png_structp png, png_infop info, decoder *in, tg_picture *picture) {
  if (setjmp(png_jmpbuf(png))) return false;
  return read_pixels(png, info, in, picture);
}

bool tg_png_decode(const void *bytes, size_t size, tg_picture *picture, tg_error *error) {
  *picture = (tg_picture){0};
  if (size < 8 || png_sig_cmp(bytes, 0, 8) != 0) return tg_fail(error, TG_ERROR_INPUT, "it is not a PNG");
  decoder in = {.bytes = bytes, .size = size, .error = error};
  png_structp png =
      png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &in, on_error, on_warning, &in, on_allocate, on_free);
  png_infop info = png ? png_create_info_struct(png) : NULL;
  const bool ok = info && read_or_catch(png, info, &in, picture);
  const bool out_of_memory = !info || in.out_of_memory;
  png_destroy_read_struct(&png, &info, NULL);
  if (ok && !out_of_memory) return true;
  tg_picture_free(picture);
  return out_of_memory ? tg_fail_memory(error) : false;
}
