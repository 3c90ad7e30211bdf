package sim

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// MaxWorkGroup is the most work-items that a work-group can have.
const MaxWorkGroup = 1024

// A Shape is the size of a launch along x, y and z. A zero counts as one.
type Shape struct {
	Grid      [3]int // in work-items; the last work-group of an axis may be smaller than the others
	WorkGroup [3]int
}

// The parts of a Dispatch's Segment, by address.
const (
	PacketAddress   = 1 << regionShift
	QueueAddress    = PacketAddress + 64
	ArgumentAddress = QueueAddress + 192
)

// A Dispatch is what the HSA kernel ABI gives the waves of one launch: their
// first registers, and the memory that those point to. It serves any kind of
// memory and either engine, and can be shared between goroutines.
type Dispatch struct {
	Shape
	Kernel   *prog.Function
	LDSBytes int
	// Segment is the memory from PacketAddress on: the dispatch packet, the
	// queue, and the arguments with the hidden ones after them.
	Segment []byte

	groups  [3]int
	fullIDs [][3]exec.Vec // the work-item registers of each wave of a full work-group
}

// NewDispatch prepares a launch. The arguments are the explicit ones, already
// laid out, and dynamicLDS is the LDS that the kernel does not itself declare.
func NewDispatch(kernel *prog.Function, shape Shape, arguments []byte, dynamicLDS int) (*Dispatch, error) {
	d := &Dispatch{Shape: shape, Kernel: kernel, LDSBytes: kernel.ABI.LDSBytes + dynamicLDS}
	for axis := range d.groups {
		grid, size := cmp.Or(d.Grid[axis], 1), cmp.Or(d.WorkGroup[axis], 1)
		if grid < 0 || int64(grid) > math.MaxUint32 || size < 0 || size > MaxWorkGroup {
			return nil, fmt.Errorf("along each axis, a grid has up to %d work-items and a work-group up to %d", uint32(math.MaxUint32), MaxWorkGroup)
		}
		d.Grid[axis], d.WorkGroup[axis], d.groups[axis] = grid, size, (grid+size-1)/size
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	for wave := range d.wavesIn(d.WorkGroup) {
		d.fullIDs = append(d.fullIDs, d.workItemIDs(d.WorkGroup, wave))
	}
	d.fillSegment(arguments, dynamicLDS)
	return d, nil
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

// maxLDS is the most LDS that a work-group can have on a target.
func maxLDS(t isa.Target) int {
	if t.Is(isa.GFX950) {
		return 160 << 10
	}
	return 64 << 10
}

func (d *Dispatch) check() error {
	name, abi := d.Kernel.Name, d.Kernel.ABI
	switch most := min(cmp.Or(abi.MaxWorkGroup, MaxWorkGroup), MaxWorkGroup); {
	case abi.Convention != prog.Kernel:
		return fmt.Errorf("%s is not a kernel", name)
	case volume(d.WorkGroup) > most:
		return fmt.Errorf("%s allows a work-group of at most %d work-items, not %d", name, most, volume(d.WorkGroup))
	case abi.RequiredWorkGroup != [3]int{} && abi.RequiredWorkGroup != d.WorkGroup:
		return fmt.Errorf("%s requires a work-group of %v, not %v", name, abi.RequiredWorkGroup, d.WorkGroup)
	case d.LDSBytes < abi.LDSBytes || d.LDSBytes > maxLDS(d.Kernel.Target):
		return fmt.Errorf("%d bytes of LDS, but %s has %d", d.LDSBytes, d.Kernel.Target.Name, maxLDS(d.Kernel.Target))
	case float64(d.groups[0])*float64(d.groups[1])*float64(d.groups[2]) > math.MaxInt32:
		return fmt.Errorf("more work-groups than the limit of %d", math.MaxInt32)
	}
	return nil
}

// hiddenBytes is the room for the hidden arguments.
const hiddenBytes = 256

func alignUp(n, align int) int { return (n + align - 1) / align * align }

func (d *Dispatch) fillSegment(arguments []byte, dynamicLDS int) {
	const pointerBytes, cacheLine = 8, 64 // a compiler may widen a load up to its alignment
	hiddenOffset := alignUp(len(arguments), pointerBytes)
	d.Segment = make([]byte, ArgumentAddress-PacketAddress+alignUp(hiddenOffset+hiddenBytes, cacheLine))
	copy(d.Segment[ArgumentAddress-PacketAddress:], arguments)
	packet, queue, hidden := d.Segment, d.Segment[QueueAddress-PacketAddress:], d.Segment[ArgumentAddress-PacketAddress+hiddenOffset:]

	le, dimensions := binary.LittleEndian, uint16(1)
	for axis, grid := range d.Grid {
		size := d.WorkGroup[axis]
		if grid > 1 {
			dimensions = uint16(axis + 1)
		}
		le.PutUint16(packet[4+2*axis:], uint16(size))
		le.PutUint32(packet[12+4*axis:], uint32(grid))
		le.PutUint32(hidden[4*axis:], uint32(grid/size))
		le.PutUint16(hidden[12+2*axis:], uint16(size))
		le.PutUint16(hidden[18+2*axis:], uint16(grid%size))
	}
	const kernelDispatchPacket = 2
	le.PutUint16(packet, kernelDispatchPacket)
	le.PutUint16(packet[2:], dimensions)
	le.PutUint32(packet[24:], uint32(d.Kernel.ABI.StackBytes))
	le.PutUint32(packet[28:], uint32(d.LDSBytes))
	le.PutUint64(packet[40:], ArgumentAddress)
	le.PutUint32(queue[64:], micro.SharedAperture)
	le.PutUint32(queue[68:], micro.PrivateAperture)
	le.PutUint16(hidden[64:], dimensions)
	le.PutUint32(hidden[120:], uint32(dynamicLDS))
	le.PutUint32(hidden[192:], micro.PrivateAperture)
	le.PutUint32(hidden[196:], micro.SharedAperture)
	le.PutUint64(hidden[200:], QueueAddress)
	if version := d.Kernel.ABI.CodeObject; version != 0 && version < 5 {
		clear(hidden) // there they are the grid's offset and the runtime's pointers
	}
}

// Initial is the dword at a location, if that lies in Segment. It suits Sparse.Initial.
func (d *Dispatch) Initial(at Location) (x lane.Word, ok bool) {
	return firstRegionDword(d.Segment, at)
}

func firstRegionDword(data []byte, at Location) (x lane.Word, ok bool) {
	offset := at.Address - regionAddress(0)
	if at.Space != isa.Global || offset >= uint64(len(data)&^3) {
		return x, false
	}
	return lane.Word{Val: uint64(binary.LittleEndian.Uint32(data[offset&^3:]))}, true
}

// Groups counts the work-groups. They are numbered with x varying fastest.
func (d *Dispatch) Groups() int { return volume(d.groups) }

// GroupID is the place of a work-group in the grid.
func (d *Dispatch) GroupID(group int) [3]int {
	if group < d.groups[0] {
		return [3]int{group}
	}
	row := group / d.groups[0]
	return [3]int{group % d.groups[0], row % d.groups[1], row / d.groups[1]}
}

func (d *Dispatch) sizeOf(id [3]int) (size [3]int) {
	for axis := range size {
		size[axis] = min(d.WorkGroup[axis], d.Grid[axis]-id[axis]*d.WorkGroup[axis])
	}
	return size
}

// Waves counts the waves of a work-group.
func (d *Dispatch) Waves(group int) int { return d.wavesIn(d.sizeOf(d.GroupID(group))) }

func (d *Dispatch) wavesIn(size [3]int) int {
	return (volume(size) + d.Kernel.Target.Lanes - 1) / d.Kernel.Target.Lanes
}

// workItemIDs gives v0, v1 and v2, which hold an axis each or all in the first.
func (d *Dispatch) workItemIDs(size [3]int, wave int) (registers [3]exec.Vec) {
	for _, p := range d.Kernel.ABI.Preloads {
		if p.What < prog.WorkItemIDX || int(p.Reg.Index) >= len(registers) {
			continue
		}
		for n := range d.Kernel.Target.Lanes {
			item := wave*d.Kernel.Target.Lanes + n
			id := [3]int{item % size[0], item / size[0] % size[1], item / size[0] / size[1] % size[2]}
			registers[p.Reg.Index][n] |= uint32(id[p.What-prog.WorkItemIDX]) * max(p.Mask&-p.Mask, 1)
		}
	}
	return registers
}

// Start gives w, which was just reset, the registers of one wave of a work-group.
func (d *Dispatch) Start(w *exec.Wave, group, wave int) {
	id, target, abi := d.GroupID(group), &d.Kernel.Target, d.Kernel.ABI
	size, ids := d.sizeOf(id), &d.fullIDs[wave]
	if size != d.WorkGroup {
		partial := d.workItemIDs(size, wave)
		ids = &partial
	}
	items := min(volume(size)-wave*target.Lanes, target.Lanes)
	w.SetScalar(micro.Exec, 2, lane.Word{Val: ^uint64(0) >> (isa.MaxLanes - items)})
	for _, p := range abi.Preloads {
		if p.Reg.File == isa.SGPR {
			words := d.scalarPreload(p.What, id, size, wave)
			setScalars(w, p.Reg, words[:]...)
		} else if place, ok := w.Program().Locate(prog.Use(p.Reg)); ok && int(p.Reg.Index) < len(ids) {
			w.SetVector(place.Reg, &ids[p.Reg.Index])
		}
	}
	for i := range int(abi.PreloadedArguments.Words) {
		if x, ok := d.Initial(Location{isa.Global, uint64(ArgumentAddress + abi.PreloadOffset + 4*i)}); ok {
			setScalars(w, abi.PreloadedArguments.Slice(i, 1), uint32(x.Val))
		}
	}
	if target.Is(isa.GFX12) {
		setScalars(w, isa.TTMP.Slice(7, 3), uint32(id[1]|id[2]<<16), uint32(wave<<25), uint32(id[0]))
	}
}

func setScalars(w *exec.Wave, r isa.Reg, words ...uint32) {
	for i, word := range words[:min(len(words), int(r.Words))] {
		w.SetScalar(micro.Reg(r.Index)+micro.Reg(i), 1, lane.Word{Val: uint64(word)})
	}
}

func (d *Dispatch) scalarPreload(what prog.Preload, id, size [3]int, wave int) [4]uint32 {
	var value uint64
	switch what {
	case prog.DispatchPtr:
		value = PacketAddress
	case prog.QueuePtr:
		value = QueueAddress
	case prog.KernargSegmentPtr:
		value = ArgumentAddress
	case prog.PrivateSegmentSize:
		value = uint64(d.Kernel.ABI.StackBytes)
	case prog.WorkGroupIDX, prog.WorkGroupIDY, prog.WorkGroupIDZ:
		value = uint64(id[what-prog.WorkGroupIDX])
	case prog.WorkGroupInfo:
		if value = uint64(d.wavesIn(size)); wave == 0 {
			value |= 1 << 31
		}
	default:
		words, _ := micro.ScratchPreload(what)
		return words
	}
	return [4]uint32{uint32(value), uint32(value >> 32)}
}
