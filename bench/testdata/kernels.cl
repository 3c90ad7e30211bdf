// Whole kernels, with global memory, LDS and barriers. Each has a fixed work-group size.
#define LOCAL_X __builtin_amdgcn_workitem_id_x()
#define LOCAL_Y __builtin_amdgcn_workitem_id_y()
#define GROUP_X __builtin_amdgcn_workgroup_id_x()
#define GROUP_Y __builtin_amdgcn_workgroup_id_y()
#define GROUP(x, y) __kernel __attribute__((reqd_work_group_size(x, y, 1)))

static inline void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

GROUP(256, 1) void fir(__global float *out, __global const float *in, __constant float *weights, unsigned taps) {
  unsigned i = GROUP_X * 256 + LOCAL_X;
  float sum = 0;
  for (unsigned tap = 0; tap < taps; tap++)
    sum += weights[tap] * in[i + tap];
  out[i] = sum;
}

// Square matrices of a size that is a multiple of the tile's.
#define TILE 16
GROUP(TILE, TILE) void multiply(__global float *out, __global const float *a, __global const float *b, unsigned size) {
  __local float tileA[TILE][TILE], tileB[TILE][TILE];
  unsigned x = LOCAL_X, y = LOCAL_Y, column = GROUP_X * TILE + x, row = GROUP_Y * TILE + y;
  float sum = 0;
  for (unsigned start = 0; start < size; start += TILE) {
    tileA[y][x] = a[row * size + start + x];
    tileB[y][x] = b[(start + y) * size + column];
    synchronise();
    for (unsigned k = 0; k < TILE; k++)
      sum += tileA[y][k] * tileB[k][x];
    synchronise();
  }
  out[row * size + column] = sum;
}

// A bitonic sort of each block of 512 keys.
GROUP(256, 1) void sort(__global unsigned *out, __global const unsigned *in, unsigned block) {
  __local unsigned keys[512];
  unsigned i = LOCAL_X, first = GROUP_X * 512 + i;
  keys[i] = in[first];
  keys[i + 256] = in[first + 256];
  for (unsigned run = 2; run <= block; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      synchronise();
      unsigned left = 2 * i - (i & (gap - 1)), p = keys[left], q = keys[left + gap];
      if ((p > q) == ((left & run) == 0)) {
        keys[left] = q;
        keys[left + gap] = p;
      }
    }
  }
  synchronise();
  out[first] = keys[i];
  out[first + 256] = keys[i + 256];
}
