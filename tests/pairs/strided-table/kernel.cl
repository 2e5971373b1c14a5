#define CHANNELS 64

// `calibration` has `fields` numbers per channel, of which the first is its gain.
kernel void calibrate(global float4* samples, global const float* calibration, int fields) {
  const size_t i = get_global_id(0);
  const float gain = calibration[(i % CHANNELS) * fields];  // slow
  samples[i] *= gain;
}
