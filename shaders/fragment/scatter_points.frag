flat in float quanta;
out vec4 result;

void main() { result = vec4(quanta); }
