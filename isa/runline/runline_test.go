package runline

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	const test = `# NOTE: this is no RUN: llc -mcpu=tahiti
# RUN: llc -march=amdgcn -mcpu gfx1100 -mattr=+xnack -mattr=+wavefrontsize64 \
# RUN:   -run-pass=a,b --run-pass c -verify-machineinstrs -o - %s | FileCheck -check-prefix=X %s
; RUN: not --crash llc -mtriple=amdgcn-- -start-before=greedy,0 -stop-after=x -O0 %s -o %t 2>&1 && rm -r %t
# RUN: opt %s | llc -passes='function(a),b' -load=x.so -amdgpu-print-rp -amdgpu-dpp-combine=0 -enable-x=../y -stats-json
# XUN: llc
`
	want := []Line{
		{Number: 2, Triple: "amdgcn", CPU: "gfx1100", Features: "+xnack,+wavefrontsize64", RunPasses: []string{"a", "b", "c"}},
		{Number: 4, ExpectsFail: true, Triple: "amdgcn--", StartBefore: "greedy,0", StopAfter: "x", Flags: []string{"-O0"}},
		{
			Number: 5, Piped: true, Pipeline: "function(a),b", Flags: []string{"-amdgpu-dpp-combine=0"},
			Ignored: []string{"-load=x.so", "-amdgpu-print-rp", "-enable-x=../y", "-stats-json"},
		},
	}
	got := Parse(test)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	if target, err := got[0].Target(); err != nil || target.Name != "gfx1100" || target.Lanes != 64 {
		t.Errorf("the target is %v, %v", target, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# RUN: not llc -mcpu gfx1100 -run-pass='a,b' \\\r\n# RUN: -O0 -load=x.so %s | FileCheck %s\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range Parse(text) {
			if line.Number < 1 || line.Number > strings.Count(text, "\n")+1 {
				t.Errorf("a command on line %d", line.Number)
			}
			for _, flag := range line.Flags {
				if !strings.HasPrefix(flag, "-") || strings.ContainsAny(flag, `/\`) {
					t.Errorf("llc would be given %q, which may name a file", flag)
				}
			}
		}
	})
}
