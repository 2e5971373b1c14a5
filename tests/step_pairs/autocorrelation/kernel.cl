/* Centres interleaved signals, and finds the autocorrelation of each at its first lags. */
#define DATA_TYPE float

__kernel void centre(__global const DATA_TYPE* raw, __global const DATA_TYPE* offset, __global DATA_TYPE* x,
                     int signals) {
  int s = get_global_id(0);
  int t = get_global_id(1);

  if (s < signals) x[t * signals + s] = raw[t * signals + s] - offset[s];
}

__kernel void correlate(__global const DATA_TYPE* x, __global DATA_TYPE* r, int signals, int length,
                        int lags) {
  int s = get_global_id(0);
  int lag, t;

  if (s < signals) {
    for (lag = 0; lag < lags; lag++) {  // slow
      r[lag * signals + s] = 0;
      for (t = lag; t < length; t++) {                                            // slow
        r[lag * signals + s] += x[t * signals + s] * x[(t - lag) * signals + s];  // slow
      }
    }
  }
}

/* The lags are a second dimension of the launch, and the sum stays in a register. */
__kernel void correlate_spread(__global const DATA_TYPE* restrict x, __global DATA_TYPE* restrict r,
                               int signals, int length, int lags) {
  const int s = get_global_id(0), lag = get_global_id(1);
  DATA_TYPE sum = 0;

  if (s >= signals || lag >= lags) return;
#pragma unroll 16
  for (int t = lag; t < length; t++) sum += x[t * signals + s] * x[(t - lag) * signals + s];
  r[lag * signals + s] = sum;
}
