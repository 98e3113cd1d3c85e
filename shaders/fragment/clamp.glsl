int tg_clamp(int position, int size) { return clamp(position, 0, size - 1); }
