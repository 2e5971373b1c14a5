typedef struct {
  uint time, sensor, flags;
  int level;
  int spare[4];
} Reading;

int level_of(const __global Reading* r) {
  return r->level;  // slow
}

__kernel void smooth_records(const __global Reading* log, __global int* mean, int n) {
  int i = get_global_id(0);
  if (i < n) {
    int total = 0;
    for (int t = 0; t < WINDOW; t++) total += level_of(log + i + t);  // slow
    mean[i] = total / WINDOW;
  }
}

__kernel void smooth_levels(const __global int* levels, __global int* mean, int n) {
  int i = get_global_id(0);
  if (i < n) {
    int total = 0;
    for (int t = 0; t < WINDOW; t++) total += levels[i + t];
    mean[i] = total / WINDOW;
  }
}
