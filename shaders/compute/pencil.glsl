// The main function of a pencil. src/compute/pencil.h explains pencils. The two functions declared here load
// the lines for the layers before the first, and move them on by one to compute a layer.
layout(local_size_x = TG_LANES, local_size_y = TG_THREAD_ROWS) in;

void tg_prime(int z);
void tg_compute_layer(int z);

const int tg_vectors = tg_sides.x / TG_VECTOR; // in a row
int tg_x, tg_y;                                // this thread's vector, and its first row

int tg_same(int at, int size) { return at; }

int tg_element(int x, int y, int z) {
  const int pitch = TG_PITCH / TG_VECTOR;
  return z * (tg_sides.y * pitch) + (y * pitch + x);
}

void main() {
  const int span = TG_THREAD_ROWS * TG_ROWS, down = (tg_sides.y + span - 1) / span;
  int band = int(uint(tg_group().y) / uint(down));
  tg_x = int(gl_GlobalInvocationID.x);
  tg_y = (tg_group().y - band * down) * span + int(gl_LocalInvocationID.y) * TG_ROWS;
  int z = tg_first_line + band * TG_LAYERS, end = min(z + TG_LAYERS, tg_sides.z);
  if (tg_x >= tg_vectors || tg_y >= tg_sides.y || z >= end) return;
  tg_prime(z);
#if TG_UNROLL > 1
  for (; z + TG_UNROLL <= end; z += TG_UNROLL) {
    tg_compute_layer(z);
    tg_compute_layer(z + 1);
#if TG_UNROLL > 2
    tg_compute_layer(z + 2);
#endif
  }
#endif
  for (; z < end; z++) tg_compute_layer(z);
  tg_report();
}
