// Each work-item adds up its own `terms` values, four at a time.
kernel void subject(global const float* in, global float* out, int terms) {
  float sum[1];
  global const float* own = in + get_global_id(0) * terms;
  sum[0] = 0;
  for (int r = 0; r < terms / 4 * 4; r += 4) sum[0] += dot(vload4(0, own + r), (float4)1);
  for (int r = terms / 4 * 4; r < terms; ++r) sum[0] += own[r];
  out[get_global_id(0)] = sum[0];
}
