// Flat-field correction of a cropped frame, whose size is that of the launch.

kernel void flat_field(global const float* raw, global const float* dark, global const float* gain,
                       global float* frame) {
  const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  frame[i] = (raw[i] - dark[i]) * gain[i];
}

// The launch is rounded up to whole groups.
kernel void flat_field_guarded(global const float* restrict raw, global const float* restrict dark,
                               global const float* restrict gain, global float* restrict frame, int width,
                               int height) {
  const int i = get_global_id(0);
  if (i < width * height) frame[i] = (raw[i] - dark[i]) * gain[i];
}
