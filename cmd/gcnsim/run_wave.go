package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// waveFlags give a single wave its registers.
type waveFlags struct {
	exec string
	set  []string
}

func (f *waveFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.exec, "exec", "", "the mask of active lanes (default: all)")
	cmd.Flags().StringArrayVar(&f.set, "set", nil, "REGISTER=VALUE, where the value is a number, 'lane', or a list of one number a lane; may be repeated")
}

func (f *waveFlags) settings(function *prog.Function) (settings []sim.Setting, err error) {
	if f.exec != "" {
		mask, err := parseElement(f.exec, element{bits: function.Target.Lanes})
		if err != nil {
			return nil, fmt.Errorf("--exec: %w", err)
		}
		settings = append(settings, sim.Setting{Reg: isa.Exec, Values: []uint64{mask}})
	}
	for _, text := range f.set {
		setting, err := parseSetting(function, text)
		if err != nil {
			return nil, fmt.Errorf("--set %.40s: %w", text, err)
		}
		settings = append(settings, setting)
	}
	return settings, nil
}

var mirSpelling = strings.NewReplacer("$", "", "vgpr", "v", "sgpr", "s", "agpr", "a")

// parseRegister also takes MIR's spelling of one word, and its virtual registers.
func parseRegister(f *prog.Function, text string) (isa.Reg, error) {
	if digits, isVirtual := strings.CutPrefix(text, "%"); isVirtual {
		n, err := strconv.Atoi(digits)
		if err != nil || n < 0 || n >= len(f.VRegs) || f.VRegs[n] == nil {
			return isa.Reg{}, fmt.Errorf("%s has no register %s", f.Name, text)
		}
		return isa.Virt(n), nil
	}
	r, err := asm.ParseRegister(mirSpelling.Replace(strings.ToLower(text)))
	if r == isa.VCC || r == isa.Exec {
		r = r.Slice(0, f.Target.MaskWords())
	}
	return r, err
}

func parseSetting(f *prog.Function, text string) (s sim.Setting, err error) {
	name, values, ok := strings.Cut(text, "=")
	if !ok {
		return s, errors.New("expected REGISTER=VALUE")
	}
	if s.Reg, err = parseRegister(f, name); err != nil {
		return s, err
	}
	if values == "lane" {
		for n := range f.Target.Lanes {
			s.Values = append(s.Values, uint64(n))
		}
		return s, nil
	}
	s.Values, err = parseElements(strings.Trim(values, "[]"), element{bits: 32 * min(f.Words(prog.Use(s.Reg)), 2)})
	return s, err
}

// A shownRegister is one entry of --print.
type shownRegister struct {
	name  string
	reg   isa.Reg
	style style
}

func (c *runCommand) shownRegisters(f *prog.Function) (shown []shownRegister, err error) {
	for _, text := range c.print {
		var s shownRegister
		if s.name, s.style, err = cutStyle(text); err == nil {
			s.reg, err = parseRegister(f, s.name)
		}
		if err != nil {
			return nil, fmt.Errorf("--print: %w", err)
		}
		shown = append(shown, s)
	}
	if len(c.print) == 0 {
		for _, r := range writtenRegisters(f) {
			shown = append(shown, shownRegister{name: registerName(r), reg: r})
		}
	}
	return shown, nil
}

// writtenRegisters lists what f names as a destination, word by word but for lane masks.
func writtenRegisters(f *prog.Function) []isa.Reg {
	written := map[isa.Reg]bool{}
	for _, in := range f.Instrs {
		for _, o := range in.Ops {
			o.Reg.Part, o.Sub = isa.Whole, isa.SubReg{}
			switch {
			case !o.IsDef() || o.Reg.Overlaps(isa.Null):
			case o.IsVirtual() || o.Reg == isa.VCC || o.Reg == isa.Exec:
				written[o.Reg] = f.Words(o) <= 2
			default:
				for i := range int(o.Reg.Words) {
					written[o.Reg.Slice(i, 1)] = true
				}
			}
		}
	}
	maps.DeleteFunc(written, func(_ isa.Reg, fits bool) bool { return !fits })
	return slices.SortedFunc(maps.Keys(written), func(a, b isa.Reg) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Index, b.Index), cmp.Compare(a.Words, b.Words))
	})
}

func registerName(r isa.Reg) string { return mirSpelling.Replace(r.String()) }

func (c *runCommand) runWave(ctx context.Context, f *prog.Function, report *runReport) error {
	settings, err := c.wave.settings(f)
	if err != nil {
		return err
	}
	shown, err := c.shownRegisters(f)
	if err != nil {
		return err
	}
	state, err := (&sim.Wave{Function: f, Set: settings, Options: c.options}).Run(ctx)
	if err != nil {
		return err
	}
	report.Waves, report.Instructions = 1, state.Instructions
	for _, s := range shown {
		values, err := state.Register(s.reg)
		if err != nil {
			return fmt.Errorf("--print: %w", err)
		}
		report.addRegister(f, s, values)
		isUndefined := func(x lane.Word) bool { return x.Undef != 0 }
		if len(c.print) > 0 && report.Notes == nil && c.wave.exec == "" && slices.ContainsFunc(values, isUndefined) {
			report.Notes = []string{s.name + " is not fully defined; a register that --set does not give starts undefined"}
		}
	}
	return nil
}

func (r *runReport) addRegister(f *prog.Function, s shownRegister, values []lane.Word) {
	numbers := make([]*uint64, len(values))
	for n := range values {
		if values[n].Undef == 0 {
			numbers[n] = &values[n].Val
		}
	}
	if r.Registers[s.name] = numbers; len(values) == 1 {
		r.Registers[s.name] = numbers[0]
	}
	if s.style == plainStyle && (s.reg.Overlaps(isa.VCC) || s.reg.Overlaps(isa.Exec)) {
		s.style = hexStyle
	}
	writeValues(&r.text, s.name, values, element{bits: 32 * f.Words(prog.Use(s.reg)), style: s.style})
}
