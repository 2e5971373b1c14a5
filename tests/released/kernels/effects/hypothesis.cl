// Both kernels triple every element. They should differ in the one thing that the hypothesis is about.
#ifndef EACH
#define EACH 1
#endif

kernel void control(global const uint* in, global uint* out, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) out[i] = 3 * in[i];
}

// A work-item takes EACH elements.
kernel void treatment(global const uint* in, global uint* out, ulong count) {
  for (int step = 0; step < EACH; ++step) {
    const size_t i = get_global_id(0) * EACH + step;
    if (i < count) out[i] = 3 * in[i];
  }
}
