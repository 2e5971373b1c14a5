// The softmax of each row of logits.

float row_max(global const float* row, int n) {
  float top = row[0];
  for (int i = 1; i < n; i++) top = max(top, row[i]);  // slow
  return top;
}

kernel void softmax(global const float* logits, global float* probs, int batch, int classes) {
  const int b = get_global_id(0);
  if (b >= batch) return;
  global const float* in = &logits[b * classes];
  global float* out = &probs[b * classes];

  const float top = row_max(in, classes);  // slow
  float total = 0.0f;
  for (int i = 0; i < classes; i++) total += exp(in[i] - top);          // slow
  for (int i = 0; i < classes; i++) out[i] = exp(in[i] - top) / total;  // slow
}

#define GROUP 256

float join(local float* parts, float mine, bool is_maximum) {
  const int id = get_local_id(0);
  parts[id] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (id < step) parts[id] = is_maximum ? max(parts[id], parts[id + step]) : parts[id] + parts[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return parts[0];
}

// A group shares one row, which stays in the cache between the loops.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void softmax_split(
    global const float* restrict logits, global float* restrict probs, int batch, int classes) {
  local float tops[GROUP], totals[GROUP];
  const int id = get_local_id(0);
  global const float* in = &logits[get_group_id(0) * classes];
  global float* out = &probs[get_group_id(0) * classes];

  float top = -INFINITY, total = 0.0f;
#pragma unroll 4
  for (int i = id; i < classes; i += GROUP) top = max(top, in[i]);
  top = join(tops, top, true);
#pragma unroll 4
  for (int i = id; i < classes; i += GROUP) total += exp(in[i] - top);
  total = join(totals, total, false);
#pragma unroll 4
  for (int i = id; i < classes; i += GROUP) out[i] = exp(in[i] - top) / total;
}
