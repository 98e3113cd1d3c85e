// % is undefined for a negative operand.
int tg_wrap(int position, int size) { return (position + 32 * size) % size; }
