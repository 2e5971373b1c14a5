kernel void ring_out(global const float* level, global float* energy, float feedback, int samples) {
  float y = level[get_global_id(0)];
  float sum = 0;
  for (int t = 0; t < samples; ++t) {
    y *= feedback;  // slow
    sum += y;       // slow
  }
  energy[get_global_id(0)] = sum;
}
