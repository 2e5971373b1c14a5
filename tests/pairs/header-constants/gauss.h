#ifndef GAUSS_H_
#define GAUSS_H_

#ifdef SINGLE
#define MINUS_HALF (-0.5f)
#define INV_SQRT_2PI 0.39894228f
#else
#define MINUS_HALF (-0.5)                // slow
#define INV_SQRT_2PI 0.3989422804014327  // slow
#endif

inline float gauss(float u) {
  return INV_SQRT_2PI * exp(MINUS_HALF * u * u);  // slow
}

#endif
