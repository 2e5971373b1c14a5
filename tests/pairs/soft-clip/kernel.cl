float knee_branching(float x) {
  if (x > 0.5f) {                       // slow
    return 0.5f + 0.25f * (x - 0.5f);   // slow
  } else if (x < -0.5f) {               // slow
    return -0.5f + 0.25f * (x + 0.5f);  // slow
  }
  return x;
}

float knee_flat(float x) {
  const float inner = clamp(x, -0.5f, 0.5f);
  return inner + 0.25f * (x - inner);
}

__kernel void clip_branching(__global float2* stereo) {
  __global float2* frame = &stereo[get_global_id(0)];
  *frame = (float2)(knee_branching((*frame).x), knee_branching((*frame).y));  // slow
}

__kernel void clip_flat(__global float2* stereo) {
  __global float2* frame = &stereo[get_global_id(0)];
  *frame = (float2)(knee_flat((*frame).x), knee_flat((*frame).y));
}
