// Levenshtein distance between a query and many words of up to 31 letters, which are stored by position.

__kernel void distance_blocked(__global const uchar* words, __global const uchar* query, __global int* result,
                               int word_len, int query_len, __local int* scratch) {
  const int w = get_global_id(0), count = get_global_size(0);
  __local int* row = scratch + get_local_id(0) * 32;
  for (int j = 0; j < query_len; j++) row[j] = j + 1;  // slow
  int left = 0;
  for (int i = 0; i < word_len; i++) {
    const uchar letter = words[i * count + w];
    int diagonal = i;
    left = i + 1;
    for (int j = 0; j < query_len; j++) {
      const int above = row[j];  // slow
      left = min(min(left, above) + 1, diagonal + (letter != query[j]));
      row[j] = left;  // slow
      diagonal = above;
    }
  }
  result[w] = left;
}

__kernel void distance_interleaved(__global const uchar* words, __global const uchar* query,
                                   __global int* result, int word_len, int query_len, __local int* scratch) {
  const int w = get_global_id(0), count = get_global_size(0), step = get_local_size(0);
  __local int* row = scratch + get_local_id(0);
  for (int j = 0; j < query_len; j++) row[j * step] = j + 1;
  int left = 0;
  for (int i = 0; i < word_len; i++) {
    const uchar letter = words[i * count + w];
    int diagonal = i;
    left = i + 1;
    for (int j = 0; j < query_len; j++) {
      const int above = row[j * step];
      left = min(min(left, above) + 1, diagonal + (letter != query[j]));
      row[j * step] = left;
      diagonal = above;
    }
  }
  result[w] = left;
}
