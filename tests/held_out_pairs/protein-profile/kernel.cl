#define ALPHABET 20

inline int residue_score(__constant int* pssm, int column, uchar residue) {  // slow
  return pssm[column * ALPHABET + residue];  // slow
}

__kernel void ungapped(__global const uchar* seq, __constant int* pssm, __global int* best, int n, int columns) {  // slow
  int start = get_global_id(0);
  if (start >= n) return;
  int run = 0, top = 0;
  for (int c = 0; c < columns; ++c) {
    run = max(0, run + residue_score(pssm, c, seq[start + c]));  // slow
    top = max(top, run);
  }
  best[start] = top;
}

inline int residue_score_v2(__global const int* pssm, int column, uchar residue) {
  return pssm[column * ALPHABET + residue];
}

__kernel void ungapped_v2(__global const uchar* seq, __global const int* pssm, __global int* best, int n, int columns) {
  int start = get_global_id(0);
  if (start >= n) return;
  int run = 0, top = 0;
  for (int c = 0; c < columns; ++c) {
    run = max(0, run + residue_score_v2(pssm, c, seq[start + c]));
    top = max(top, run);
  }
  best[start] = top;
}
