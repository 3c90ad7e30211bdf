package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/internal/heap"
	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// launchFlags describe the launch of a kernel.
type launchFlags struct {
	grid, workGroup []int
	args, save      []string
	lds, jobs       int
	maxMemory       int // in MiB
}

func (f *launchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntSliceVar(&f.grid, "grid", nil, "launch a kernel over this many work-items: X[,Y[,Z]]")
	flags.IntSliceVar(&f.workGroup, "workgroup", nil, "the size of a work-group: X[,Y[,Z]] (default: what the kernel requires, else 64)")
	flags.StringArrayVar(&f.args, "arg", nil, "the kernel's next argument; may be repeated")
	flags.StringArrayVar(&f.save, "save", nil, "argN=FILE writes that buffer to a file afterwards; may be repeated")
	flags.Var((*positive)(&f.lds), "lds", "bytes of LDS beyond what the kernel declares")
	flags.Var((*positive)(&f.jobs), "jobs", "work-groups to run at once (default: all cores)")
	f.maxMemory = 512
	flags.Var((*positive)(&f.maxMemory), "max-memory", "the most MiB that the buffers may take together")
}

func (f *launchFlags) checkUnused(cmd *cobra.Command) error {
	for _, name := range []string{"workgroup", "arg", "save", "lds"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for a launch, which needs --grid", name)
		}
	}
	return nil
}

func (f *launchFlags) shape(kernel *prog.Function) (s sim.Shape, err error) {
	if len(f.grid) > len(s.Grid) || len(f.workGroup) > len(s.Grid) || slices.Min(slices.Concat(f.grid, f.workGroup)) < 1 {
		return s, errors.New("--grid and --workgroup take one to three numbers from 1 up")
	}
	copy(s.Grid[:], f.grid)
	copy(s.WorkGroup[:], f.workGroup)
	if f.workGroup == nil {
		s.WorkGroup = cmp.Or(kernel.ABI.RequiredWorkGroup, [3]int{isa.MaxLanes})
	}
	return s, nil
}

// An argument is one --arg.
type argument struct {
	sim.Argument
	element element
}

var argumentSyntax = regexp.MustCompile(`(?s)^(\w+)(\[(\d*)\])?(?::(.+))?$`)

// parseArgument reads one --arg. A buffer takes its size out of room.
func parseArgument(text string, room *int64) (a argument, err error) {
	match := argumentSyntax.FindStringSubmatch(text)
	if match == nil || match[3]+match[4] == "" {
		return a, errors.New("expected a form such as u32:7, f32[256], f32[]:1,2,3, f32[]:@FILE or lds:1024")
	}
	typeName, isBuffer, count, contents := match[1], match[2] != "", match[3], match[4]
	if typeName == "lds" && !isBuffer {
		size, err := strconv.Atoi(contents)
		return argument{Argument: sim.LDS(size)}, err
	}
	var ok bool
	if a.element, ok = elementTypes[typeName]; !ok {
		return a, suggest.Unknown("type", typeName, slices.Collect(maps.Keys(elementTypes)))
	}
	size, fill, err := a.element.contents(count, contents)
	if err != nil {
		return a, err
	}
	if *room -= size; *room < 0 {
		return a, errors.New("the buffers take more than --max-memory")
	}
	// Go's heap grows in steps of this size.
	const margin = 64 << 20
	if left := heap.Room(); size > margin && size > left-margin {
		return a, fmt.Errorf("the limit on the process's memory (ulimit) leaves only %d MiB", max(left-margin, 0)>>20)
	}
	buffer := &sim.Buffer{Data: make([]byte, size), Refill: fill}
	if a.Argument = buffer; !isBuffer {
		a.Argument = sim.Value(buffer.Data)
	}
	return a, fill(buffer.Data)
}

// contents gives a buffer's size, and the function that fills it.
func (e element) contents(count, text string) (size int64, fill func([]byte) error, err error) {
	width := e.bits / 8
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return 0, nil, err
		case count != "" || !info.Mode().IsRegular() || info.Size()%int64(width) != 0:
			return 0, nil, fmt.Errorf("expected empty brackets, and a regular file whose size is a multiple of %d", width)
		}
		return info.Size(), func(data []byte) error { return readInto(data, path) }, nil
	}
	values := []uint64{0}
	if text != "" && text != "index" {
		if values, err = parseElements(text, e); err != nil {
			return 0, nil, err
		}
	}
	n := uint64(len(values))
	if count != "" || text == "index" {
		if n, err = strconv.ParseUint(count, 10, 32); err != nil || n < uint64(len(values)) {
			return 0, nil, fmt.Errorf("expected a count from %d to %d in the brackets", len(values), uint32(sim.MaxBufferBytes))
		}
	}
	return int64(n) * int64(width), func(data []byte) error {
		var bytes [8]byte
		for i := range len(data) / width {
			value := values[i%len(values)]
			if text == "index" {
				if value = uint64(i); e.style == floatStyle {
					value = e.fromFloat(float64(i))
				}
			}
			binary.LittleEndian.PutUint64(bytes[:], value)
			copy(data[i*width:], bytes[:width])
		}
		return nil
	}, nil
}

func readInto(data []byte, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.ReadFull(file, data)
	return errors.Join(err, file.Close())
}

// bufferNamed finds the buffer that a name such as arg2 stands for.
func bufferNamed(name string, arguments []argument) (*sim.Buffer, element, error) {
	for i, a := range arguments {
		if buffer, ok := a.Argument.(*sim.Buffer); ok && name == fmt.Sprint("arg", i+1) {
			return buffer, a.element, nil
		}
	}
	return nil, element{}, fmt.Errorf("%q is not a buffer; the arguments are named arg1, arg2 and so on", name)
}

// outputs checks --save and --print, and gives what they do after the launch.
func (c *runCommand) outputs(arguments []argument, report *runReport) (actions []func() error, err error) {
	for _, text := range c.launch.save {
		name, path, _ := strings.Cut(text, "=")
		buffer, _, err := bufferNamed(name, arguments)
		if path == "" {
			err = errors.New("expected argN=FILE")
		}
		if err != nil {
			return nil, fmt.Errorf("--save: %w", err)
		}
		actions = append(actions, func() error { return os.WriteFile(path, buffer.Data, 0o666) })
	}
	for _, text := range c.print {
		name, style, styleErr := cutStyle(text)
		buffer, e, err := bufferNamed(name, arguments)
		if err = cmp.Or(styleErr, err); err != nil {
			return nil, fmt.Errorf("--print: %w", err)
		}
		const maxPrinted = 1 << 20
		if len(buffer.Data) > maxPrinted*e.bits/8 {
			return nil, fmt.Errorf("--print: %s has more than %d elements; use --save", name, maxPrinted)
		}
		e.style = cmp.Or(style, e.style)
		actions = append(actions, func() error { report.addBuffer(name, buffer.Data, e); return nil })
	}
	return actions, nil
}

func (r *runReport) addBuffer(name string, data []byte, e element) {
	values := []lane.Word{}
	for chunk := range slices.Chunk(data, e.bits/8) {
		var bytes [8]byte
		copy(bytes[:], chunk)
		value := binary.LittleEndian.Uint64(bytes[:])
		values, r.Buffers[name] = append(values, lane.Word{Val: value}), append(r.Buffers[name], value)
	}
	writeValues(&r.text, name, values, e)
}

func (c *runCommand) runLaunch(ctx context.Context, kernel *prog.Function, report *runReport) (err error) {
	launch := sim.Launch{Kernel: kernel, DynamicLDS: c.launch.lds, Jobs: c.launch.jobs, Options: c.options}
	if launch.Shape, err = c.launch.shape(kernel); err != nil {
		return err
	}
	arguments, room := make([]argument, len(c.launch.args)), int64(min(c.launch.maxMemory, math.MaxInt32))<<20
	for i, text := range c.launch.args {
		if arguments[i], err = parseArgument(text, &room); err != nil {
			return fmt.Errorf("--arg %.40s: %w", text, err)
		}
		launch.Arguments = append(launch.Arguments, arguments[i].Argument)
	}
	actions, err := c.outputs(arguments, report)
	if err != nil {
		return err
	}
	result, err := launch.Run(ctx)
	if err != nil {
		return err
	}
	report.Waves, report.Instructions, report.Buffers = result.Waves, result.Instructions, map[string][]uint64{}
	if site := result.UndefinedStore; site != nil {
		report.Notes = []string{fmt.Sprintf("line %d stores undefined bits, or a computed NaN, to a buffer, first in %v", site.Instr.Pos.Line, site)}
	}
	if result.PreciseGroups > 0 && !c.trace {
		report.Notes = append(report.Notes, fmt.Sprintf("%d work-groups took the slow, precise engine, to follow undefined bits", result.PreciseGroups))
	}
	for _, action := range actions {
		err = errors.Join(err, action())
	}
	fmt.Fprintf(&report.text, "%d waves, %d wave instructions\n", result.Waves, result.Instructions)
	return err
}
