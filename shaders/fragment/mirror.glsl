// -1 reads 0, and -2 reads 1.
int tg_mirror(int position, int size) {
  int phase = (position + 32 * size) % (2 * size);
  return phase < size ? phase : 2 * size - 1 - phase;
}
