// Access patterns whose counts were read from hardware. measure.py compiles this file as CUDA, so it keeps
// to what both languages have.

#define ID ((int)get_global_id(0))
#define LANE ((int)get_local_id(0))
#define COPY(name, type, to, from)                           \
  kernel void name(global const float* a, global float* b) { \
    ((global type*)b)[to] = ((global const type*)a)[from];   \
  }

kernel void transpose(global const float* a, global float* b) {
  const int column = get_global_id(0), row = get_global_id(1);
  b[column * 256 + row] = a[row * 256 + column];
}

kernel void transpose_tile(global const float* a, global float* b) {
  local float tile[32][32];
  const int left = get_group_id(0) * 32, top = get_group_id(1) * 32, row = get_local_id(1);
  tile[row][LANE] = a[(top + row) * 256 + left + LANE];
  barrier(CLK_LOCAL_MEM_FENCE);
  b[(left + row) * 256 + top + LANE] = tile[LANE][row];
}

COPY(stride_3, float, ID, 3 * ID)
COPY(offset_1, float, ID + 3, ID + 1)
COPY(broadcast, float, ID, ID / 16)
COPY(bytes, uchar, ID, ID + 5)
COPY(bytes_stride_5, uchar, 5 * ID, 2 * ID)
COPY(vector_2, float2, ID, ID + 1)
COPY(vector_4, float4, ID, ID)
COPY(vector_4_stride_2, float4, 2 * ID, 3 * ID)
COPY(vector_4_broadcast, float4, ID, ID % 2)
COPY(partial_warps, float, ID, ID)

kernel void cube(global const float* a, global float* b) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  b[(x * 12 + y) * 12 + z] = a[(z * 12 + y) * 12 + x];
}

typedef struct {
  float x, y, z;
} Point;
COPY(structs, Point, ID, ID)

kernel void every_third_lane(global const float* a, global float* b) {
  if (ID % 3 == 0) b[ID] = a[2 * ID];
}

// Each lane takes the branch in other iterations than its neighbour.
kernel void branch_in_loop(global const float* a, global float* b) {
#pragma unroll 1
  for (int turn = 0; turn < 8; ++turn) {
    if ((ID + turn) % 4 == 0) b[turn * 4096 + ID] = a[turn * 4096 + ID];
  }
}

kernel void uneven_loops(global const float* a, global float* b) {
  float sum = 0;
#pragma unroll 1
  for (int turn = 0; turn < ID % 7; ++turn) sum += a[turn * 4096 + ID];
  b[ID] = sum;
}

// For groups of 64. Every element that is read was written.
#define THROUGH_LOCAL(name, type, to, from)                  \
  kernel void name(global const float* a, global float* b) { \
    local type tile[2048];                                   \
    tile[to] = ((global const type*)a)[ID];                  \
    barrier(CLK_LOCAL_MEM_FENCE);                            \
    ((global type*)b)[ID] = tile[from];                      \
  }

THROUGH_LOCAL(local_stride_2, float, 2 * LANE, 2 * (63 - LANE))
THROUGH_LOCAL(local_broadcast, float, 8 * LANE, 8 * (LANE / 4))
THROUGH_LOCAL(local_bytes, uchar, LANE, 63 - LANE)
THROUGH_LOCAL(local_bytes_stride_32, uchar, 32 * LANE, 32 * (63 - LANE))
THROUGH_LOCAL(local_vector_2, float2, LANE, 63 - LANE)
THROUGH_LOCAL(local_vector_2_stride_2, float2, 2 * LANE, 2 * (63 - LANE))
THROUGH_LOCAL(local_vector_2_pairs, float2, LANE, LANE / 2)
THROUGH_LOCAL(local_vector_2_halves, float2, LANE, LANE % 16)
THROUGH_LOCAL(local_vector_4, float4, LANE, 63 - LANE)
THROUGH_LOCAL(local_vector_4_stride_4, float4, 4 * LANE, 4 * (63 - LANE))
THROUGH_LOCAL(local_vector_4_broadcast, float4, LANE, LANE / 32)
THROUGH_LOCAL(local_vector_4_alternate, float4, LANE, LANE % 2)
THROUGH_LOCAL(local_vector_4_quarters, float4, LANE, LANE % 8)

kernel void local_vector_4_few_lanes(global const float* a, global float* b) {
  local float4 tile[64];
  if (LANE % 32 < 8) tile[LANE] = ((global const float4*)a)[ID];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LANE % 32 < 8) ((global float4*)b)[ID] = tile[LANE ^ 33];
}

// Beyond the model: NVIDIA's compiler makes one 16-byte load of these four.
kernel void merged_by_the_compiler(global const float* a, global float* b) {
  local float tile[256];
  for (int k = 0; k < 4; ++k) tile[k * 64 + LANE] = a[k * 4096 + ID];
  barrier(CLK_LOCAL_MEM_FENCE);
  b[ID] = tile[4 * LANE] + tile[4 * LANE + 1] + tile[4 * LANE + 2] + tile[4 * LANE + 3];
}
