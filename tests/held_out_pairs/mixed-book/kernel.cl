enum { BOND, LOAN, SWAP, PRODUCTS };

inline float bond(float r, int periods) {
  float df = 1.0f, pv = 0.0f, step = 1.0f / (1.0f + r);
  for (int t = 0; t < periods; t++) { df *= step; pv += 0.003f * df; }  // slow
  return pv + df;
}

inline float loan(float r, int periods) {
  float balance = 1.0f, interest = 0.0f;
  for (int t = 0; t < periods; t++) { interest += balance * r; balance = fmax(balance * (1.0f + r) - 0.006f, 0.0f); }  // slow
  return interest;
}

inline float swap_leg(float r, int periods) {
  float df = 1.0f, pv = 0.0f;
  for (int t = 0; t < periods; t++) { r += 0.02f * (0.004f - r); df -= df * r; pv += df * r; }  // slow
  return pv;
}

__kernel void value_book(__global const float* rate, __global float* value, int n, int periods) {
  int trade = get_global_id(0);  // slow
  if (trade >= n) return;
  float r = rate[trade], pv;
  switch (trade % PRODUCTS) {  // slow
    case BOND: pv = bond(r, periods); break;  // slow
    case LOAN: pv = loan(r, periods); break;  // slow
    default: pv = swap_leg(r, periods);  // slow
  }
  value[trade] = pv;
}

__kernel void value_book_v2(__global const float* rate, __global float* value, int n, int periods) {
  int id = get_global_id(0), in_block = id % (32 * PRODUCTS);
  int trade = id - in_block + (in_block % 32) * PRODUCTS + in_block / 32;
  if (trade >= n) return;
  float r = rate[trade], pv;
  switch (trade % PRODUCTS) {
    case BOND: pv = bond(r, periods); break;
    case LOAN: pv = loan(r, periods); break;
    default: pv = swap_leg(r, periods);
  }
  value[trade] = pv;
}
