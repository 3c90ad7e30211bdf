package asm

import (
	"cmp"
	"math"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A descriptor says how a kernel is launched. Its fields have the names of the
// .amdhsa_ directives, without that prefix.
type descriptor struct {
	fields   map[string]cursor
	isLegacy bool // an amd_kernel_code_t
}

// legacyFields maps the names of amd_kernel_code_t that follow no pattern.
var legacyFields = map[string]string{
	"workgroup_group_segment_byte_size":            "group_segment_fixed_size",
	"workitem_private_segment_byte_size":           "private_segment_fixed_size",
	"enable_sgpr_private_segment_wave_byte_offset": "system_sgpr_private_segment_wavefront_offset",
	"enable_vgpr_workitem_id":                      "system_vgpr_workitem_id",
	"enable_dx10_clamp":                            "dx10_clamp",
	"enable_ieee_mode":                             "ieee_mode",
	"enable_wavefront_size32":                      "wavefront_size32",
	"user_sgpr":                                    "user_sgpr_count",
	"scratch_en":                                   "system_sgpr_private_segment_wavefront_offset",
	"tgid_x_en":                                    "system_sgpr_workgroup_id_x",
	"tgid_y_en":                                    "system_sgpr_workgroup_id_y",
	"tgid_z_en":                                    "system_sgpr_workgroup_id_z",
	"tg_size_en":                                   "system_sgpr_workgroup_info",
	"tidig_comp_cnt":                               "system_vgpr_workitem_id",
}

var legacyPrefixes = strings.NewReplacer(
	"compute_pgm_rsrc1_", "", "compute_pgm_rsrc2_", "", "enable_sgpr_workgroup_", "system_sgpr_workgroup_", "enable_sgpr_", "user_sgpr_")

func (l *listing) openDescriptor(kernel string, pos prog.Pos, isLegacy bool) {
	if l.descriptors[kernel] != nil {
		fail(pos, "the kernel %q has two descriptors", kernel)
	}
	l.open = &descriptor{fields: map[string]cursor{}, isLegacy: isLegacy}
	l.descriptors[kernel], l.declared[kernel] = l.open, true
}

func (l *listing) descriptorLine(c *cursor) {
	pos, name := c.pos(), c.word()
	switch field, isModern := strings.CutPrefix(name, ".amdhsa_"); {
	case name == ".end_amdhsa_kernel" || name == ".end_amd_kernel_code_t":
		l.open = nil
	case l.open.isLegacy:
		c.expect("=")
		field = legacyPrefixes.Replace(name)
		l.open.fields[cmp.Or(legacyFields[name], legacyFields[field], field)] = *c
	case isModern:
		l.open.fields[field] = *c
	default:
		fail(pos, "expected an .amdhsa_ directive or .end_amdhsa_kernel")
	}
}

// field is a value of a descriptor. What depends on a function outside the
// file counts as left out.
func (l *listing) field(d *descriptor, name string, otherwise int) int {
	c, ok := d.fields[name]
	if d.isLegacy {
		otherwise = 0
	}
	if ahead := c; !ok || l.expression(&ahead).needs != "" {
		return otherwise
	}
	return int(l.integerIn(&c, 0, math.MaxInt32))
}

// lanes is the wave size that a descriptor states, or 0.
func (l *listing) lanes(d *descriptor) int {
	if _, stated := d.fields["wavefront_size32"]; !stated {
		return 0
	}
	return 64 - 32*min(l.field(d, "wavefront_size32", 0), 1)
}

func (l *listing) mode(d *descriptor, target isa.Target) isa.Mode {
	const keepsDenormals = 3
	floatMode := l.field(d, "float_mode", 0) |
		l.field(d, "float_round_mode_32", 0) | l.field(d, "float_round_mode_16_64", 0)<<2 |
		l.field(d, "float_denorm_mode_32", 0)<<4 | l.field(d, "float_denorm_mode_16_64", keepsDenormals)<<6
	mode := isa.Mode(floatMode) & (isa.ModeRounding | isa.ModeDenormals)
	if l.field(d, "dx10_clamp", 1) != 0 || target.Is(isa.GFX12) {
		mode |= isa.ModeDX10Clamp
	}
	if l.field(d, "ieee_mode", 1) != 0 || target.Is(isa.GFX12) {
		mode |= isa.ModeIEEE
	}
	return mode
}

// A preloadField enables a value in the next free SGPRs.
type preloadField struct {
	name      string
	what      prog.Preload
	words     int
	byDefault int
}

var (
	userSGPRs = []preloadField{
		{"user_sgpr_private_segment_buffer", prog.PrivateSegmentBuffer, 4, 0},
		{"user_sgpr_dispatch_ptr", prog.DispatchPtr, 2, 0},
		{"user_sgpr_queue_ptr", prog.QueuePtr, 2, 0},
		{"user_sgpr_kernarg_segment_ptr", prog.KernargSegmentPtr, 2, 0},
		{"user_sgpr_dispatch_id", prog.DispatchID, 2, 0},
		{"user_sgpr_flat_scratch_init", prog.FlatScratchInit, 2, 0},
		{"user_sgpr_private_segment_size", prog.PrivateSegmentSize, 1, 0},
	}
	systemSGPRs = []preloadField{
		{"system_sgpr_workgroup_id_x", prog.WorkGroupIDX, 1, 1},
		{"system_sgpr_workgroup_id_y", prog.WorkGroupIDY, 1, 0},
		{"system_sgpr_workgroup_id_z", prog.WorkGroupIDZ, 1, 0},
		{"system_sgpr_workgroup_info", prog.WorkGroupInfo, 1, 0},
		{"system_sgpr_private_segment_wavefront_offset", prog.PrivateSegmentWaveByteOffset, 1, 0},
	}
)

const maxUserSGPRs = 32

func (l *listing) kernelABI(name string, target isa.Target) *prog.ABI {
	d := l.descriptors[name]
	abi := &prog.ABI{
		Convention: prog.Kernel, CodeObject: l.version,
		LDSBytes: l.field(d, "group_segment_fixed_size", 0), StackBytes: l.field(d, "private_segment_fixed_size", 0),
	}
	next := 0
	assign := func(fields []preloadField) {
		for _, f := range fields {
			if l.field(d, f.name, f.byDefault) != 0 {
				abi.Preloads = append(abi.Preloads, prog.Preloaded{What: f.what, Reg: isa.S(next, f.words)})
				next += f.words
			}
		}
	}
	assign(userSGPRs)
	if words := min(l.field(d, "user_sgpr_kernarg_preload_length", 0), maxUserSGPRs); words > 0 {
		abi.PreloadedArguments, abi.PreloadOffset = isa.S(next, words), 4*l.field(d, "user_sgpr_kernarg_preload_offset", 0)
		next += words
	}
	next = max(next, min(l.field(d, "user_sgpr_count", 0), maxUserSGPRs))
	if !target.Is(isa.GFX12) { // which has the work-group's ID in trap registers
		assign(systemSGPRs)
	}
	for axis := range min(l.field(d, "system_vgpr_workitem_id", 0), 2) + 1 {
		id := prog.Preloaded{What: prog.WorkItemIDX + prog.Preload(axis), Reg: isa.V(axis, 1)}
		if target.Is(isa.CDNA2Up | isa.GFX11Up) {
			id.Reg, id.Mask = isa.V(0, 1), 0x3ff<<(10*axis)
		}
		abi.Preloads = append(abi.Preloads, id)
	}
	l.metadata.describe(name, abi)
	return abi
}

// metadata is what the YAML note says about the kernels.
type metadata struct {
	pos     prog.Pos
	kernels map[string]kernelMetadata
}

type kernelMetadata struct {
	Name              string     `yaml:".name"`
	MaxWorkGroup      int        `yaml:".max_flat_workgroup_size"`
	RequiredWorkGroup []int      `yaml:".reqd_workgroup_size"`
	Args              []argument `yaml:".args"`
}

type argument struct {
	Name         string `yaml:".name"`
	Type         string `yaml:".type_name"`
	Kind         string `yaml:".value_kind"`
	AddressSpace string `yaml:".address_space"`
	Offset       uint16 `yaml:".offset"`
	Size         uint16 `yaml:".size"`
	Align        uint16 `yaml:".pointee_align"`
	IsRestrict   bool   `yaml:".is_restrict"`
}

func (l *listing) metadataLine(line string) {
	if !strings.HasPrefix(strings.TrimSpace(line), ".end_") {
		l.inYAML.WriteString(line + "\n")
		return
	}
	var note struct {
		Kernels []kernelMetadata `yaml:"amdhsa.kernels"`
		Version []int            `yaml:"amdhsa.version"`
	}
	if err := yaml.Unmarshal([]byte(strings.TrimSpace(l.inYAML.String())), &note); err != nil {
		fail(l.metadata.pos, "in the metadata that starts here: %v", err)
	}
	if len(note.Version) == 2 && l.version == 0 {
		const versionOfMinor0 = 3
		l.version = versionOfMinor0 + note.Version[1]
	}
	l.inYAML, l.metadata.kernels = nil, map[string]kernelMetadata{}
	for _, k := range note.Kernels {
		l.metadata.kernels[k.Name] = k
	}
}

var (
	addressSpaces = map[string]int{"global": 1, "region": 2, "local": 3, "constant": 4, "private": 5}
	floatBits     = map[string]int{"half": 16, "float": 32, "double": 64}
)

// describe adds a kernel's parameters to its ABI. The hidden ones are left
// out, since the version of the code object fixes them.
func (m *metadata) describe(name string, abi *prog.ABI) {
	k := m.kernels[name]
	abi.MaxWorkGroup = k.MaxWorkGroup
	copy(abi.RequiredWorkGroup[:], k.RequiredWorkGroup)
	for _, arg := range k.Args {
		if strings.HasPrefix(arg.Kind, "hidden_") {
			continue
		}
		p := prog.Param{
			Name: arg.Name, Bits: 8 * int(arg.Size), Offset: int(arg.Offset), Align: int(arg.Align), NoAlias: arg.IsRestrict,
			IsPointer: arg.Kind == "global_buffer" || arg.Kind == "dynamic_shared_pointer", AddrSpace: addressSpaces[arg.AddressSpace],
		}
		element := floatBits[strings.TrimRight(arg.Type, "0123456789")]
		if p.IsFloat = element != 0; element != p.Bits {
			p.ElemBits = element
		}
		abi.Params = append(abi.Params, p)
	}
}
