// For a position less than one grid away.
int tg_mirror(int position, int size) { return position < 0 ? ~position : min(position, 2 * size - 1 - position); }
