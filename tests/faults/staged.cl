// Copies through local memory, 16 elements a group.
kernel void subject(global const float* in, global float* out, int count) {
  local float stage[16];
  const int first = get_group_id(0) * 16;
  event_t copy = async_work_group_copy(stage, in + first, min(16, count - first), 0);
  wait_group_events(1, &copy);
  if (get_global_id(0) < count) out[get_global_id(0)] = stage[get_local_id(0)];
}
