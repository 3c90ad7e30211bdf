// Each work-item records what the launch has told it, by way of LDS, its stack,
// a table of constants and a call. It also counts itself.
__constant unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

__attribute__((noinline)) static unsigned prime(unsigned i) { return primes[i % 8]; }

#define ALONG_AXES(name) { __builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z() }

__kernel void record(__global unsigned *out, __global unsigned *count, char tag, __local unsigned *shared, unsigned long wide) {
  __local unsigned first;
  unsigned item[3] = ALONG_AXES(workitem_id), group[3] = ALONG_AXES(workgroup_id);
  unsigned size[3] = ALONG_AXES(workgroup_size), grid[3] = ALONG_AXES(grid_size);
  unsigned i = 0, local_index = 0;
  for (int axis = 2; axis >= 0; axis--) {
    i = i * grid[axis] + group[axis] * size[axis] + item[axis];
    local_index = local_index * size[axis] + item[axis];
  }
  volatile unsigned stack[40];
  for (unsigned n = 0; n < 40; n++)
    stack[n] = n * tag;
  if (local_index == 0)
    first = i;
  shared[local_index] = wide >> 32;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  out[2 * i] = first;
  out[2 * i + 1] = stack[i % 40] + prime(i) + shared[0];
  __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}
