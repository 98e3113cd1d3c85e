// Keeps a comparison as written. Compilers turn !(a < b) into a >= b, which differs for a NaN.
bool tg_test(bool comparison) { return comparison != (tg_zero != 0u); }
