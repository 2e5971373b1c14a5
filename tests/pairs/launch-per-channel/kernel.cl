kernel void apply_gain(global float* audio, global const float* gain, int frames, int first_channel) {
  const int frame = get_global_id(0), channel = first_channel + get_global_id(1);
  if (frame < frames) audio[channel * frames + frame] *= gain[channel];
}
