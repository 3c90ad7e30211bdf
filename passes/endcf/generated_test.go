package endcf

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
)

func BenchmarkCopyAndRewrite(b *testing.B) {
	passtest.Benchmark(b, Builtin.New("", ""), gen.LoweredControlFlow)
}
