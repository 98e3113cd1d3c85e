// NVIDIA's compiler makes one instruction of a choice between vectors, and two of ?:. But it then takes five
// more to turn a comparison of floats into the condition, so this is for other conditions.
float tg_choose(bool c, float a, float b) { return mix(vec2(b), vec2(a), bvec2(c)).x; }
