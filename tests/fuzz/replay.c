// Stands in for libFuzzer in the ordinary build: runs a target on each file, whole and cut short.
#include "fuzz/fuzz.h"

int main(int argc, char **argv) {
  require(argc > 1);
  for (int i = 1; i < argc; i++) {
    size_t size;
    char *bytes = tg_file_read(argv[i], 1 << 20, &size, NULL);
    require(bytes && size);
    for (size_t length = size; length; length = length * 3 / 4) {
      uint8_t *exact = malloc(length); // so that AddressSanitizer sees a read past the end
      require(exact);
      LLVMFuzzerTestOneInput(memcpy(exact, bytes, length), length);
      free(exact);
    }
    free(bytes);
  }
  return 0;
}
