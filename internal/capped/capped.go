// Package capped collects input of unknown length, up to a limit.
package capped

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// ErrFull is what a write past the limit gives.
var ErrFull = errors.New("too much data")

// A Buffer keeps its data in chunks, so that finding input too long takes no
// more memory than the limit. A slice that grows takes three times as much.
type Buffer struct {
	Limit  int
	chunks [][]byte
	length int
}

// Write implements io.Writer. Past the limit, only the start of the data is kept.
func (b *Buffer) Write(data []byte) (int, error) {
	const chunkSize = 64 << 10
	if b.length += len(data); b.IsFull() {
		b.chunks = slices.Clone(b.chunks[:min(len(b.chunks), 1)])
		return 0, ErrFull
	}
	if last := len(b.chunks) - 1; last >= 0 && len(b.chunks[last])+len(data) <= chunkSize {
		b.chunks[last] = append(b.chunks[last], data...)
	} else {
		b.chunks = append(b.chunks, bytes.Clone(data))
	}
	return len(data), nil
}

// IsFull reports whether a write has gone past the limit.
func (b *Buffer) IsFull() bool { return b.length > b.Limit }

// Bytes is a copy of the data.
func (b *Buffer) Bytes() []byte { return bytes.Join(b.chunks, nil) }

// ReadFile reads an open file to its end, or gives ErrFull.
func ReadFile(file *os.File, limit int) (string, error) {
	var text strings.Builder
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		if info.Size() > int64(limit) {
			return "", ErrFull
		}
		// Where the size is known, the text is held only once.
		text.Grow(int(info.Size()))
		if _, err := io.Copy(&text, io.LimitReader(file, info.Size())); err != nil {
			return "", err
		}
	}
	rest := Buffer{Limit: limit - text.Len()}
	if _, err := io.Copy(&rest, file); err != nil {
		return "", err
	}
	text.Grow(rest.length)
	for _, chunk := range rest.chunks {
		text.Write(chunk)
	}
	return text.String(), nil
}
