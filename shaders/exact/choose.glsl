// NVIDIA's compiler makes one instruction of a choice between vectors, and two of ?:.
#ifdef TG_OLD
float tg_choose(bool c, float a, float b) { return c ? a : b; }
uint tg_choose(bool c, uint a, uint b) { return c ? a : b; }
#else
float tg_choose(bool c, float a, float b) { return mix(vec2(b), vec2(a), bvec2(c)).x; }
uint tg_choose(bool c, uint a, uint b) { return mix(uvec2(b), uvec2(a), bvec2(c)).x; }
#endif
