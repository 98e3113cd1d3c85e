// A map or a scatter, with a thread for each cell.
void main() {
  ivec2 cell = tg_group() * ivec2(gl_WorkGroupSize.xy) + ivec2(gl_LocalInvocationID.xy);
  cell.y += tg_first_line;
  if (tg_beyond(cell)) return;
  float values[TG_OUTPUTS];
  tg_evaluate(cell, values);
  tg_store(cell.y * tg_pitch + cell.x, values);
  tg_report();
}
