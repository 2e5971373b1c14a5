typedef struct {
  uint ref_id, flags, pos, mapq, cigar_offset, cigar_ops, seq_offset, mate_ref, mate_pos, tlen, read_group, name_hash;
} Alignment;
#define FLAG_SECONDARY 0x100u
#define FLAG_DUPLICATE 0x400u

inline uchar passes(uint flags, uint tlen, uint max_insert) {
  return ((flags & (FLAG_SECONDARY | FLAG_DUPLICATE)) == 0) & (tlen <= max_insert);
}

__kernel void filter_reads(__global const Alignment* reads, __global uchar* keep, uint n, uint max_insert) {  // slow
  uint i = get_global_id(0);
  if (i >= n) return;
  __global const Alignment* r = reads + i;  // slow
  keep[i] = passes(r->flags, r->tlen, max_insert);  // slow
}

__kernel void filter_reads_v2(__global const uint* flags, __global const uint* tlen, __global uchar* keep, uint n, uint max_insert) {
  uint i = get_global_id(0);
  if (i >= n) return;
  keep[i] = passes(flags[i], tlen[i], max_insert);
}
