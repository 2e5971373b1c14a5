static inline float exponential(float x) {
#ifdef NATIVE
  return native_exp(x);
#else
  return exp(x);
#endif
}
