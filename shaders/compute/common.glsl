// What every generated compute shader starts with. Names begin with tg_ to stay clear of the model's own.

uniform ivec4 tg_grids[TG_GRIDS]; // width, rows, and words from one row to the next
uniform ivec4 tg_launch;          // see tg_launch in src/compute/program.h
uniform int tg_first_line;        // see tg_bands in src/compute/ranks.h
#define tg_size tg_grids[TG_GRID].xy
#define tg_pitch tg_grids[TG_GRID].z

// One element of a buffer: TG_VECTOR neighbouring cells of a row.
#if TG_VECTOR == 4
#define tg_words uvec4
#define tg_floats vec4
#elif TG_VECTOR == 2
#define tg_words uvec2
#define tg_floats vec2
#else
#define tg_words uint
#define tg_floats float
#endif

#if TG_SCRATCH >= 0
layout(std430, binding = TG_SCRATCH) restrict buffer tg_scratch_block { uint tg_scratch[]; };
#endif

// A tall grid has more rows of workgroups than one dimension holds, so they go on in z. The last few may lie
// past the grid.
ivec2 tg_group() { return ivec2(gl_WorkGroupID.x, gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y); }

bool tg_beyond(ivec2 cell) { return any(greaterThanEqual(uvec2(cell), uvec2(tg_size))); }

// These three are for positions within one length of the axis.
int tg_wrap(int at, int size) { return at < 0 ? at + size : at >= size ? at - size : at; }
int tg_clamp(int at, int size) { return clamp(at, 0, size - 1); }
int tg_mirror(int at, int size) { return at < 0 ? -1 - at : at >= size ? 2 * size - 1 - at : at; }

// These two reach 512 cells before the axis. The remainder of a negative number is undefined.
int tg_wrap_far(int at, int size) { return int(uint(at + 512 * size) % uint(size)); }
int tg_mirror_far(int at, int size) { return tg_mirror(tg_wrap_far(at, 2 * size), size); }

// tg_watch notes a NaN or an infinity in tg_nonfinite_seen, which is zero until then.
float tg_nonfinite_seen = 0.0;
#if __VERSION__ >= 320
// Zero times such a value is a NaN, which then stays: one instruction. Without `precise`, a compiler may add
// the values up first and multiply once, and large finite values would overflow.
void tg_watch(float value) {
  precise float sum = fma(value, uintBitsToFloat(tg_zero), tg_nonfinite_seen);
  tg_nonfinite_seen = sum;
}
#else
void tg_watch(float value) {
  tg_nonfinite_seen = (floatBitsToUint(value) & 0x7f800000u) == 0x7f800000u ? 1.0 : tg_nonfinite_seen;
}
#endif

void tg_report() {
#if TG_WATCHES
  if (floatBitsToUint(tg_nonfinite_seen) << 1 != 0u) tg_scratch[TG_WATCHED] = 1u;
#endif
}
