// The distance from each probe to the nearest point of a scanned surface. The fourth lanes are unused.
typedef float4 point;

static float squared_distance(point a, point b) {
  const point d = a - b;
  return d.x * d.x + d.y * d.y + d.z * d.z;
}

kernel void clearance(global const point* probes, int probe_count, global const point* surface,
                      int surface_count, global float* nearest) {
  const int me = get_local_id(0) + get_local_size(0) * get_group_id(0);
  if (me < probe_count) {
    const point probe = probes[me];
    float best = FLT_MAX;
    for (int s = 0; s < surface_count; s++) {               // slow
      const float d = squared_distance(probe, surface[s]);  // slow
      if (d < best) best = d;                               // slow
    }
    nearest[me] = sqrt(best);
  }
}

#define GROUP 256
#define PROBES 8

// A group shares the surface, and measures each point against PROBES probes.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void clearance_split(
    global const point* restrict probes, int probe_count, global const point* restrict surface,
    int surface_count, global float* restrict nearest) {
  local float parts[PROBES][GROUP];
  const int id = get_local_id(0), first = get_group_id(0) * PROBES;
  point probe[PROBES];
  float best[PROBES];
#pragma unroll
  for (int p = 0; p < PROBES; p++) {
    probe[p] = probes[min(first + p, probe_count - 1)];
    best[p] = FLT_MAX;
  }
#pragma unroll 4
  for (int s = id; s < surface_count; s += GROUP) {
    const point other = surface[s];
#pragma unroll
    for (int p = 0; p < PROBES; p++) best[p] = fmin(best[p], squared_distance(probe[p], other));
  }
#pragma unroll
  for (int p = 0; p < PROBES; p++) parts[p][id] = best[p];
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
#pragma unroll
      for (int p = 0; p < PROBES; p++) parts[p][id] = fmin(parts[p][id], parts[p][id + step]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < PROBES && first + id < probe_count) nearest[first + id] = sqrt(parts[id][0]);
}
