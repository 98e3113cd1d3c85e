// For a device that keeps subnormals. A sum this small is exact, so flushing afterwards is enough.
float tg_flush(float x) {
  uint bits = floatBitsToUint(x);
  return uintBitsToFloat((bits & 0x7f800000u) == 0u ? tg_zero : bits);
}
