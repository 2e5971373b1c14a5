// Each kernel repeats one operation often enough to be compute-bound.

#ifndef PERIOD
#define PERIOD 1024  // of the divisions' results
#define MIXER 0x9e3779b1U
#endif
#ifndef DIVISOR
#define DIVISOR 1000003
#endif

// `zero` is an argument, so the compiler has to make every call, and the result is that of a single one.
#define EVALUATE(name, call)                                                           \
  kernel void name(global const float* in, global float* out, float zero, int steps) { \
    float x = in[get_global_id(0)], y = 0;                                             \
    for (int step = 0; step < steps; ++step) {                                         \
      x += zero * y;                                                                   \
      y = call;                                                                        \
    }                                                                                  \
    out[get_global_id(0)] = y;                                                         \
  }

EVALUATE(precise_pow, pow(x, 2.2f))
EVALUATE(precise_exp, exp(x))
EVALUATE(precise_sin, sin(x))
EVALUATE(precise_sqrt, sqrt(x))
EVALUATE(precise_rsqrt, rsqrt(x))
EVALUATE(fast_pow, native_powr(x, 2.2f))
EVALUATE(fast_exp, native_exp(x))
EVALUATE(fast_sin, native_sin(x))
EVALUATE(fast_sqrt, native_sqrt(x))
EVALUATE(fast_rsqrt, native_rsqrt(x))

// The multiplication keeps the dividend as wide as its type: some devices divide small values faster.
#define DIVIDE(name, type, by)                                               \
  kernel void name(global type* out, uint divisor, int steps) {              \
    type x = get_global_id(0) % PERIOD;                                      \
    for (int step = 0; step < steps; ++step) x = (x + 1) * MIXER + x / (by); \
    out[get_global_id(0)] = x;                                               \
  }

DIVIDE(by_variable_32, uint, divisor)
DIVIDE(by_constant_32, uint, DIVISOR)
DIVIDE(by_variable_64, ulong, divisor)
DIVIDE(by_constant_64, ulong, DIVISOR)

// `one` keeps the values as they are, so denormal inputs stay denormal.
kernel void multiply(global const float* in, global float* out, float one, int steps) {
  float x = in[get_global_id(0)];
  for (int step = 0; step < steps; ++step) x *= one;
  out[get_global_id(0)] = x;
}
