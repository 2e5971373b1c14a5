// The potential on a plane. A charge is (x, y, height squared, charge).

kernel void potential(global const float4* restrict charges, global float* restrict phi, int count,
                      float spacing) {
  const float x = spacing * get_global_id(0), y = spacing * get_global_id(1);
  float sum = 0;
  for (int c = 0; c < count; c++) {
    const float4 q = charges[c];
    const float r2 = (x - q.x) * (x - q.x) + (y - q.y) * (y - q.y) + q.z;
    sum += q.w / sqrt(r2);  // slow
  }
  phi[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

kernel void potential_rsqrt(global const float4* restrict charges, global float* restrict phi, int count,
                            float spacing) {
  const float x = spacing * get_global_id(0), y = spacing * get_global_id(1);
  float sum = 0;
  for (int c = 0; c < count; c++) {
    const float4 q = charges[c];
    const float r2 = (x - q.x) * (x - q.x) + (y - q.y) * (y - q.y) + q.z;
    sum += q.w * native_rsqrt(r2);
  }
  phi[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
