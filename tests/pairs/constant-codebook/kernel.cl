// Product quantisation: a vector's distance is the sum of one table entry per 4-bit code.
#ifndef TABLE_SPACE
#define TABLE_SPACE constant
#endif

kernel void score_codes(global const uint* codes, TABLE_SPACE float* table, global float* score, int n,
                        int words) {
  const int v = get_global_id(0);
  if (v >= n) return;
  float total = 0;
  for (int w = 0; w < words; ++w) {
    const uint packed = codes[w * n + v];
    for (int part = 0; part < 8; ++part) {
      const uint code = (packed >> (4 * part)) & 15;
      total += table[(w * 8 + part) * 16 + code];  // slow
    }
  }
  score[v] = total;
}
