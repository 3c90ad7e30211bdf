//go:build unix

package bench

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"testing"

	"github.com/sarchlab/akita/v4/mem/mem"
	"github.com/sarchlab/akita/v4/mem/vm"
	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/insts"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A peer is MGPUSim's emulator: its decoder, ALU, wavefronts and paged memory,
// driven as its compute unit drives them. Its event engine, its driver and its
// hooks are left out, which can only flatter it.
type peer struct {
	code    map[uint64]*insts.Inst // by address
	alu     *emu.ALUImpl
	memory  emu.StorageAccessor
	pages   vm.PageTable
	storage uint64 // the bytes that are mapped
}

const log2PageSize = 12

// newPeer decodes one function of an object file, or all its code if name is empty.
func newPeer(b *testing.B, object []byte, name string) *peer {
	file := must(elf.NewFile(bytes.NewReader(object)))(b)
	text := must(file.Section(".text").Data())(b)
	for _, symbol := range must(file.Symbols())(b) {
		if name != "" && symbol.Name == name {
			text = text[symbol.Value:][:symbol.Size]
		}
	}
	p := &peer{code: map[uint64]*insts.Inst{}, pages: vm.NewPageTable(log2PageSize)}
	p.memory = emu.NewStorageAccessor(mem.NewStorage(1<<30), p.pages, log2PageSize, nil)
	p.alu = emu.NewALU(p.memory)
	decoder, padded := insts.NewDisassembler(), append(bytes.Clone(text), 0, 0, 0, 0)
	for pc := 0; pc < len(text); pc += p.code[uint64(pc)].ByteSize {
		p.code[uint64(pc)] = must(decoder.Decode(padded[pc:]))(b)
	}
	return p
}

// place puts data at an address that starts a page.
func (p *peer) place(address uint64, data []byte) {
	const pageSize = 1 << log2PageSize
	for offset := uint64(0); offset < uint64(len(data)); offset += pageSize {
		p.pages.Insert(vm.Page{VAddr: address + offset, PAddr: p.storage, PageSize: pageSize, Valid: true})
		p.storage += pageSize
	}
	p.memory.Write(0, address, data)
}

type peerWave struct {
	*emu.Wavefront
	inst *insts.Inst
}

func (w *peerWave) Inst() *insts.Inst { return w.inst }

func newPeerWave() *peerWave {
	w := &peerWave{Wavefront: emu.NewWavefront(nil)}
	w.SetEXEC(^uint64(0))
	return w
}

func (w *peerWave) setScalar(r int, value uint32) {
	binary.LittleEndian.PutUint32(w.SRegFile[4*r:], value)
}

func (w *peerWave) setVector(r int, values *exec.Vec) {
	for n, value := range values {
		w.WriteReg(insts.VReg(r), 1, n, insts.Uint32ToBytes(value))
	}
}

// run goes on to the next barrier or to the end.
func (p *peer) run(w *peerWave) (instructions int) {
	const endProgram, barrier = 1, 10
	for {
		w.inst = p.code[w.PC()]
		w.SetPC(w.PC() + uint64(w.inst.ByteSize))
		if instructions++; w.inst.FormatType == insts.SOPP && (w.inst.Opcode == endProgram || w.inst.Opcode == barrier) {
			w.Completed = w.inst.Opcode == endProgram
			return instructions
		}
		p.alu.Run(w)
	}
}

// launch copies each wave's first registers from one that d has started.
func (p *peer) launch(b *testing.B, d *sim.Dispatch) (instructions int) {
	var program micro.Program
	if err := program.Lower(d.Kernel, micro.Options{}); err != nil {
		b.Fatal(err)
	}
	model := exec.NewFast(kernel.Fastest())
	model.Load(&program)
	for group := range d.Groups() {
		waves := make([]*peerWave, d.Waves(group))
		for i := range waves {
			d.Start(model, group, i)
			waves[i] = newPeerWave()
			for _, preload := range d.Kernel.ABI.Preloads {
				waves[i].copyRegister(model, preload.Reg)
			}
		}
		for p.alu.SetLDS(make([]byte, d.LDSBytes)); !waves[0].Completed; {
			for _, w := range waves {
				instructions += p.run(w)
			}
		}
	}
	return instructions
}

func (w *peerWave) copyRegister(model *exec.Wave, r isa.Reg) {
	place, _ := model.Program().Locate(prog.Use(r))
	for i := range int(r.Words) {
		if word := place.Reg + micro.Reg(i); r.File == isa.SGPR {
			w.setScalar(int(r.Index)+i, uint32(model.Scalar(word, 1).Val))
		} else {
			values, _ := model.Vector(word)
			w.setVector(int(r.Index)+i, values)
		}
	}
}
