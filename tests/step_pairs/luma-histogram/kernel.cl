// The histogram of an RGBA image's brightness.
#define BINS 256

uint luma(uchar4 rgba) { return (77 * rgba.x + 150 * rgba.y + 29 * rgba.z) >> 8; }

kernel void histogram(global const uchar4* image, int width, int height, global uint* bins) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  atomic_inc(&bins[luma(image[y * width + x])]);  // slow
}

// Few groups each count many pixels in local memory, and merge their counts once.
kernel __attribute__((reqd_work_group_size(BINS, 1, 1))) void histogram_private(
    global const uchar4* restrict image, int width, int height, global uint* restrict bins) {
  local uint counts[BINS];
  const int id = get_local_id(0), stride = get_global_size(0), pixels = width * height;
  counts[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < pixels / 4; i += stride) {
    const uint4 four = ((global const uint4*)image)[i];
    atomic_inc(&counts[luma(as_uchar4(four.x))]);
    atomic_inc(&counts[luma(as_uchar4(four.y))]);
    atomic_inc(&counts[luma(as_uchar4(four.z))]);
    atomic_inc(&counts[luma(as_uchar4(four.w))]);
  }
  if (get_global_id(0) < pixels % 4) atomic_inc(&counts[luma(image[pixels - 1 - id])]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (counts[id] != 0) atomic_add(&bins[id], counts[id]);
}
