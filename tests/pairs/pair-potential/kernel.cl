// A softened Lennard-Jones energy at each probe. Positions are packed triples.

kernel void energy_pow(global const float* probes, global const float* atoms, global float* energy,
                       int n_atoms) {
  const float3 p = vload3(get_global_id(0), probes);
  float e = 0.0f;
  for (int a = 0; a < n_atoms; a++) {
    const float3 d = p - vload3(a, atoms);
    const float s = 0.5f / (dot(d, d) + 0.5f);
    e += pow(s, 6.0f) - pow(s, 3.0f);  // slow
  }
  energy[get_global_id(0)] = 4.0f * e;
}

kernel void energy_mul(global const float* probes, global const float* atoms, global float* energy,
                       int n_atoms) {
  const float3 p = vload3(get_global_id(0), probes);
  float e = 0.0f;
  for (int a = 0; a < n_atoms; a++) {
    const float3 d = p - vload3(a, atoms);
    const float s = 0.5f / (dot(d, d) + 0.5f);
    const float s3 = s * s * s;
    e += s3 * s3 - s3;
  }
  energy[get_global_id(0)] = 4.0f * e;
}
