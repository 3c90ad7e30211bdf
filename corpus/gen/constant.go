package gen

import (
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
)

func (b *builder) inline(typ isa.Type) int64 { return palette.Inline(b.s, typ) }

func (b *builder) constant(typ isa.Type) int64 { return palette.Constant(b.s, typ) }
