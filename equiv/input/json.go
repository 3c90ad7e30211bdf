package input

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
)

// A Hex is a number that JSON holds as a hexadecimal string, since many JSON
// readers cannot hold 64 bits.
type Hex uint64

func (h Hex) String() string { return fmt.Sprintf("%#x", uint64(h)) }

// MarshalText writes h as String does.
func (h Hex) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads a number in Go's syntax.
func (h *Hex) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 0, 64)
	*h = Hex(value)
	return err
}

type storedInput struct {
	Exec        Hex              `json:"exec"`
	Registers   []storedRegister `json:"registers"`
	MemorySeed  Hex              `json:"memory_seed"`
	MemoryStyle string           `json:"memory_style"`
	Stack       Words            `json:"stack_arguments,omitempty"`
	Launch      *Launch          `json:"launch,omitempty"`
	Steps       int              `json:"steps,omitempty"`
}

type storedRegister struct {
	Name  string    `json:"name"`
	Value *uint32   `json:"value,omitempty"`
	Lanes *exec.Vec `json:"lanes,omitempty"`
}

var styleNames = []string{"random", "tiny", "small", "boundary", "float", "halves", "near-top", "mixed", "constants", "aligned"}

// MarshalJSON writes the form that witness files hold.
func (in *Input) MarshalJSON() ([]byte, error) {
	stored := storedInput{Hex(in.Exec), []storedRegister{}, Hex(in.Memory.Seed), styleNames[in.Memory.Style], in.Stack, in.Launch, in.Steps}
	for _, r := range in.Registers {
		register := storedRegister{Name: r.Reg.String(), Lanes: r.Lanes}
		if r.Lanes == nil {
			register.Value = &r.Scalar
		}
		stored.Registers = append(stored.Registers, register)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (in *Input) UnmarshalJSON(data []byte) error {
	var stored storedInput
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	style := slices.Index(styleNames, stored.MemoryStyle)
	if style < 0 {
		return fmt.Errorf("unknown memory style %q", stored.MemoryStyle)
	}
	*in = Input{Exec: uint64(stored.Exec), Memory: Memory{Seed: uint64(stored.MemorySeed), Style: Style(style)}, Stack: stored.Stack, Launch: stored.Launch, Steps: stored.Steps}
	for _, r := range stored.Registers {
		switch reg, ok := wordsByName()[r.Name]; {
		case ok && reg.File == isa.SGPR && r.Value != nil:
			in.Registers = append(in.Registers, Register{Reg: reg, Scalar: *r.Value})
		case ok && reg.File != isa.SGPR && r.Lanes != nil:
			in.Registers = append(in.Registers, Register{Reg: reg, Lanes: r.Lanes})
		default:
			return fmt.Errorf("%q is no 32-bit register, or lacks its value", r.Name)
		}
	}
	return nil
}

var wordsByName = sync.OnceValue(func() map[string]isa.Reg {
	words := map[string]isa.Reg{}
	for i := range isa.NumVGPRs {
		for _, r := range []isa.Reg{isa.S(i%isa.NumScalarWords, 1), isa.V(i, 1), isa.A(i, 1)} {
			words[r.String()] = r
		}
	}
	return words
})
