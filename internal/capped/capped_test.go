package capped

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

func TestABufferTakesItsLimitAndNoMore(t *testing.T) {
	data := bytes.Repeat([]byte("0123456"), 50_000)
	for _, size := range []int{1, 1000, len(data)} {
		b := Buffer{Limit: len(data)}
		for chunk := range slices.Chunk(data, size) {
			if _, err := b.Write(chunk); err != nil {
				t.Fatal(err)
			}
		}
		if b.IsFull() || !bytes.Equal(b.Bytes(), data) {
			t.Errorf("writes of %d bytes come out changed", size)
		}
		if _, err := b.Write([]byte{0}); !errors.Is(err, ErrFull) || !b.IsFull() || !bytes.HasPrefix(data, b.Bytes()) {
			t.Errorf("one more byte gives %v", err)
		}
	}
}
