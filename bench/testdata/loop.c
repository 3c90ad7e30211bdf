// The loop of loop.s, compiled for the host: the limit for a simulator that
// keeps its registers in memory. It takes the number of trips, and prints v5.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { lanes = 64 };

_Alignas(64) uint32_t v0[lanes], v1[lanes], v2[lanes], v3[lanes], v4[lanes], v5[lanes], carry[lanes];
uint32_t s4, scc;

// The barrier keeps values from staying in the host's registers between instructions.
#define SCALAR(statement) do { statement; __asm__ volatile("" ::: "memory"); } while (0)
#define VECTOR(statement) SCALAR(for (int n = 0; n < lanes; n++) { statement; })

int main(int argc, char **argv) {
  s4 = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
  VECTOR(v0[n] = n);
  do {
    VECTOR(v1[n] += v0[n]; carry[n] = v1[n] < v0[n]);
    VECTOR(v2[n] ^= v1[n]);
    VECTOR(v3[n] = v2[n] << 3);
    VECTOR(v1[n] += v3[n]; carry[n] = v1[n] < v3[n]);
    VECTOR(v3[n] = v1[n] >> 5);
    VECTOR(v2[n] ^= v3[n]);
    VECTOR(v4[n] = v1[n] & v2[n]);
    VECTOR(v5[n] = v4[n] | v0[n]);
    SCALAR(s4--);
    SCALAR(scc = s4 != 0);
  } while (scc);
  VECTOR(printf("%u\n", v5[n]));
}
