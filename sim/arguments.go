package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// An Argument is one argument of a kernel: a *Buffer, a Value or an LDS.
type Argument interface{ isArgument() }

// A Buffer is global memory. The kernel gets its address, and works on Data in place.
type Buffer struct {
	Data []byte
	// Refill puts the first contents back into data, for when a launch starts
	// over to look closely at an undefined value. If it is nil, the launch keeps
	// a copy of each buffer that the kernel writes to.
	Refill func(data []byte) error
}

// A Value is the bytes of an argument that is passed by value.
type Value []byte

// LDS is a pointer to that many bytes of LDS, beyond what the kernel declares.
type LDS int

func (*Buffer) isArgument() {}
func (Value) isArgument()   {}
func (LDS) isArgument()     {}

// A Number is a type that buffers and values can be made of.
type Number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// ValueOf is a scalar or a vector argument.
func ValueOf[T Number](elements ...T) Value {
	data, _ := binary.Append(nil, binary.LittleEndian, elements) // it fails only for other types
	return data
}

// BufferOf is a buffer that holds a copy of the elements.
func BufferOf[T Number](elements ...T) *Buffer { return &Buffer{Data: ValueOf(elements...)} }

// Elements is a copy of a buffer's contents.
func Elements[T Number](b *Buffer) []T {
	elements := make([]T, len(b.Data)/binary.Size(T(0)))
	_, _ = binary.Decode(b.Data, binary.LittleEndian, elements) // they fit
	return elements
}

// The limits of a launch's arguments.
const (
	MaxBufferBytes = math.MaxUint32
	MaxArguments   = 1024
)

// laidOut is a launch's arguments as the kernel sees them.
type laidOut struct {
	bytes      []byte
	buffers    []*region // they follow the Segment
	dynamicLDS int
}

const localAddressSpace = 3

// layOut follows the kernel's parameters. Where the file lists none, each
// argument is aligned to its size.
func layOut(kernel *prog.Function, arguments []Argument, dynamicLDS int) (laidOut, error) {
	out, params := laidOut{dynamicLDS: dynamicLDS}, kernel.ABI.Params
	switch {
	case len(params) > 0 && len(arguments) != len(params):
		return out, fmt.Errorf("%s takes %d arguments, not %d", kernel.Name, len(params), len(arguments))
	case len(arguments) > MaxArguments:
		return out, fmt.Errorf("more arguments than the limit of %d", MaxArguments)
	}
	for i, argument := range arguments {
		data, err := out.encode(kernel, i, argument)
		if err != nil {
			return out, fmt.Errorf("argument %d of %s: %w", i+1, kernel.Name, err)
		}
		const widestAlignment = 16
		offset := alignUp(len(out.bytes), 1<<bits.TrailingZeros(uint(len(data)|widestAlignment)))
		if len(params) > 0 {
			offset = params[i].Offset
		}
		out.bytes = append(out.bytes, make([]byte, max(offset+len(data)-len(out.bytes), 0))...)
		copy(out.bytes[offset:], data)
	}
	return out, nil
}

func (out *laidOut) encode(kernel *prog.Function, i int, argument Argument) (Value, error) {
	var data Value
	switch argument := argument.(type) {
	case Value:
		data = argument
	case LDS:
		if argument < 0 || int(argument) > maxLDS(kernel.Target) {
			return nil, fmt.Errorf("%d bytes of LDS, but %s has %d", argument, kernel.Target.Name, maxLDS(kernel.Target))
		}
		const alignment = 16
		start := alignUp(kernel.ABI.LDSBytes+out.dynamicLDS, alignment)
		data, out.dynamicLDS = ValueOf(uint32(start)), start+int(argument)-kernel.ABI.LDSBytes
	case *Buffer:
		if uint64(len(argument.Data)) > MaxBufferBytes {
			return nil, errors.New("a buffer must be smaller than 4 GiB")
		}
		index := slices.IndexFunc(out.buffers, func(r *region) bool { return r.buffer == argument })
		if index < 0 {
			index = len(out.buffers)
			out.buffers = append(out.buffers, globalRegion(fmt.Sprint("argument ", i+1), argument.Data, argument))
		}
		data = ValueOf(regionAddress(1 + index))
	}
	if i >= len(kernel.ABI.Params) {
		return data, nil
	}
	return data, fits(&kernel.ABI.Params[i], argument, len(data))
}

func fits(p *prog.Param, argument Argument, size int) error {
	_, isLDS := argument.(LDS)
	_, isValue := argument.(Value)
	switch bytes := (p.Bits + 7) / 8; {
	case isValue && size != bytes:
		return fmt.Errorf("expected a value of %d bytes, not %d", bytes, size)
	case isValue:
	case p.IsPointer && p.AddrSpace == localAddressSpace && !isLDS:
		return errors.New("expected a size of LDS")
	case p.IsPointer && p.AddrSpace != localAddressSpace && isLDS:
		return errors.New("expected a buffer")
	case size != bytes:
		return fmt.Errorf("expected a value of %d bytes", bytes)
	}
	return nil
}
