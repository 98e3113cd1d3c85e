// Stands in for terrain_land.frag where layers are counted by blending, which integers do not allow.
out vec4 colour;

void main() { colour = vec4(1.0); }
