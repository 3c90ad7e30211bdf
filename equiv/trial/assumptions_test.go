package trial_test

import (
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/llc"
)

func TestWhatLLVMsPassesAssume(t *testing.T) {
	const (
		written     = "%0:vgpr_32 = COPY $vgpr0; %1:vgpr_32 = V_WRITELANE_B32 7, 5, %0; $sgpr4 = V_READLANE_B32 %1, 5; SI_RETURN_TO_EPILOG $sgpr4"
		copied      = "$vgpr0 = V_WRITELANE_B32 7, 5, $vgpr0; $vgpr1 = COPY $vgpr0; $sgpr4 = V_READLANE_B32 $vgpr1, 5; SI_RETURN_TO_EPILOG $sgpr4"
		narrow      = "; $sgpr4_sgpr5 = COPY $exec; $exec = S_AND_B64 $exec, 15; "
		widen       = "; $exec = COPY $sgpr4_sgpr5; SI_RETURN_TO_EPILOG $vgpr0"
		overwritten = narrow + "$vgpr0 = COPY $vgpr2"
	)
	for _, test := range []struct {
		before, after string
		want          equiv.Verdict
		reason        string
	}{
		{written, copied, equiv.Inconclusive, "WWM_REG"},
		{written, strings.Replace(copied, "7, 5", "8, 5", 1), equiv.Differ, ""},
		{
			"%0:vgpr_32 = COPY $vgpr1" + narrow + "$vgpr0 = COPY %0" + widen, "$vgpr0 = COPY $vgpr1" + narrow + "$vgpr0 = COPY $vgpr0" + widen,
			equiv.Inconclusive, "EXEC changes",
		},
		{"$vgpr0 = COPY $vgpr1" + overwritten + widen, overwritten[2:] + widen, equiv.Inconclusive, "overwritten on every path"},
		{"$vgpr0 = COPY $vgpr1" + overwritten + widen, strings.Replace(overwritten[2:], "$vgpr2", "$vgpr1", 1) + widen, equiv.Differ, ""},
	} {
		pass := passes.InProcess("test", func(f *prog.Function) error { *f = *read(t, test.after); return nil })
		cases, err := trial.NewRunner(trial.Options{}).Run(t.Context(), trial.Pipeline{Pass: pass, Compiler: new(llc.Compiler)}, []*prog.Function{read(t, test.before)})
		if err != nil {
			t.Fatal(err)
		}
		if c := cases[0]; c.Verdict != test.want || !strings.Contains(c.Reason, test.reason) {
			t.Errorf("%s: %v (%s), want %v", test.after, c.Verdict, c.Reason, test.want)
		}
	}
}
