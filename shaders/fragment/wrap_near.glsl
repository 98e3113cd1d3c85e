// For a position less than one grid away.
int tg_wrap(int position, int size) { return position < 0 ? position + size : position < size ? position : position - size; }
