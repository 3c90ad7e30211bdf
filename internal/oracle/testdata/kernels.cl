// Kernels whose results kernels_test.go works out in Go. Work-groups have 256 work-items.
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID (GROUP_ID * SIZE + LOCAL_ID)
#define SIZE 256
#define KERNEL __kernel __attribute__((reqd_work_group_size(SIZE, 1, 1))) void

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL reduce(__global long *sum, __global const int *in, unsigned n) {
  __local long partial[SIZE];
  partial[LOCAL_ID] = GLOBAL_ID < n ? in[GLOBAL_ID] : 0;
  for (unsigned step = SIZE / 2; step > 0; step /= 2) {
    synchronise();
    if (LOCAL_ID < step)
      partial[LOCAL_ID] += partial[LOCAL_ID + step];
  }
  if (LOCAL_ID == 0)
    __atomic_fetch_add(sum, partial[0], __ATOMIC_RELAXED);
}

// The sums within each run of 32, passed from lane to lane: by DPP in a row, and then by a permute.
#define FROM_THE_LEFT(x, lanes) __builtin_amdgcn_update_dpp(0, x, 0x110 + lanes, 15, 15, false)
KERNEL scan(__global int *out, __global const int *in, unsigned n) {
  int x = in[GLOBAL_ID];
#ifdef __GFX7__ // which has neither
  for (unsigned i = GLOBAL_ID / n * n; i < GLOBAL_ID; i++)
    x += in[i];
#else
  x += FROM_THE_LEFT(x, 1);
  x += FROM_THE_LEFT(x, 2);
  x += FROM_THE_LEFT(x, 4);
  x += FROM_THE_LEFT(x, 8);
  int firstRow = __builtin_amdgcn_ds_bpermute(4 * (LOCAL_ID & 32 | 15), x);
  x += LOCAL_ID & 16 ? firstRow : 0;
#endif
  out[GLOBAL_ID] = x;
}

// The square of a matrix of n rows, a tile for each work-group.
#define TILE 16
KERNEL multiply(__global float *out, __global const int *in, unsigned n) {
  __local float left[TILE][TILE], right[TILE][TILE];
  unsigned x = LOCAL_ID % TILE, y = LOCAL_ID / TILE;
  unsigned column = GROUP_ID % (n / TILE) * TILE + x, row = GROUP_ID / (n / TILE) * TILE + y;
  float sum = 0;
  for (unsigned start = 0; start < n; start += TILE) {
    left[y][x] = (char)in[row * n + start + x];
    right[y][x] = (char)in[(start + y) * n + column];
    synchronise();
    for (unsigned k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    synchronise();
  }
  out[row * n + column] = sum;
}

// A bitonic sort of each run of n keys.
KERNEL sort(__global int *out, __global const int *in, unsigned n) {
  __local int keys[SIZE];
  unsigned i = LOCAL_ID;
  keys[i] = in[GLOBAL_ID];
  for (unsigned run = 2; run <= n; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      synchronise();
      int mine = keys[i], other = keys[i ^ gap];
      synchronise();
      bool wantsLess = !(i & gap) == !(i & run & (n - 1));
      if (wantsLess == other < mine)
        keys[i] = other;
    }
  }
  out[GLOBAL_ID] = keys[i];
}

// Counts the first n bytes.
KERNEL histogram(__global unsigned *counts, __global const unsigned char *in, unsigned n) {
  __local unsigned bins[SIZE];
  bins[LOCAL_ID] = 0;
  synchronise();
  for (unsigned i = 4 * GLOBAL_ID; i < 4 * GLOBAL_ID + 4 && i < n; i++)
    __atomic_fetch_add(&bins[in[i]], 1, __ATOMIC_RELAXED);
  synchronise();
  __atomic_fetch_add(&counts[LOCAL_ID], bins[LOCAL_ID], __ATOMIC_RELAXED);
}

__constant double weights[3] = {1, 4, 2};

// A weighted mean of the neighbours that exist, in a square of n rows.
KERNEL stencil(__global double *out, __global const int *in, unsigned n) {
  double sum = 0, total = 0;
  for (unsigned k = 0; k < 9; k++) {
    unsigned x = GLOBAL_ID % n + k % 3 - 1, y = GLOBAL_ID / n + k / 3 - 1;
    if (x >= n || y >= n)
      continue;
    sum += weights[k % 3] * weights[k / 3] * in[y * n + x];
    total += weights[k % 3] * weights[k / 3];
  }
  out[GLOBAL_ID] = sum / total;
}
