#include "exponential.h"

// Updates `level` in place.
kernel void decay(global const float* age, global float* level, float rate) {
  const size_t i = get_global_id(0);
  level[i] *= exponential(-rate * age[i]);
}
