// Resamples interleaved sensor channels by linear interpolation. The step has 16 bits of fraction.

float interpolate(global const float* channel, int stride, int frames, uint position) {
  const int before = min((int)(position >> 16), frames - 1), after = min(before + 1, frames - 1);
  const float a = channel[before * stride], b = channel[after * stride];  // slow
  return a + (b - a) * ((position & 0xffff) * (1.0f / 65536));
}

kernel void resample(global const float* in, global float* out, int channels, int in_frames, int out_frames,
                     uint step) {
  const int ch = get_global_id(0);
  if (ch >= channels) return;
  for (int t = 0; t < out_frames; ++t) {                                           // slow
    out[t * channels + ch] = interpolate(in + ch, channels, in_frames, t * step);  // slow
  }
}

#define FRAMES 8

// The frames are a second dimension of the launch, FRAMES per work-item.
kernel void resample_spread(global const float* restrict in, global float* restrict out, int channels,
                            int in_frames, int out_frames, uint step) {
  const int ch = get_global_id(0), first = get_global_id(1) * FRAMES;
  if (ch >= channels) return;
  float value[FRAMES];
#pragma unroll
  for (int i = 0; i < FRAMES; ++i) value[i] = interpolate(in + ch, channels, in_frames, (first + i) * step);
#pragma unroll
  for (int i = 0; i < FRAMES; ++i)
    if (first + i < out_frames) out[(first + i) * channels + ch] = value[i];
}
