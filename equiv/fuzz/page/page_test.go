package page

import (
	"bytes"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/fuzz"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	lanes "github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/passes"
)

const hostile = `</script><img src=x onerror=alert(1)>"'&`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// samplePage shows a shift by one lane that became a shift by two, on the
// input v0 = 0x100 + lane with lane 5 off.
func samplePage(t *testing.T) []byte {
	t.Helper()
	const body = `
liveins: $vgpr0
%0:vgpr_32 = COPY $vgpr0
%1:vgpr_32 = V_MOV_B32_dpp %0, %0, CONTROL, 15, 15, 0, implicit $exec
SI_RETURN_TO_EPILOG implicit %1`
	before := passtest.Read(t, isa.DefaultTarget, strings.Replace(body, "CONTROL", "273", 1))
	after := passtest.Read(t, isa.DefaultTarget, strings.Replace(body, "CONTROL", "274", 1))
	before.Name, after.Name = hostile, hostile
	in := &input.Input{Exec: ^uint64(1 << 5), Registers: []input.Register{{Reg: isa.V(0, 1), Lanes: new(lanes.Vec)}}}
	for n := range in.Registers[0].Lanes {
		in.Registers[0].Lanes[n] = 0x100 + uint32(n)
	}
	c := trial.NewRunner(trial.Options{}).Judge(trial.Pipeline{}, before, passes.Result{After: after}, in)
	c.File = hostile
	dir := filepath.Join(t.TempDir(), "a&b'c")
	check(t, (&finding.Finding{Case: c, ID: "differ-1", Cause: hostile}).Save(dir))
	contents, err := fuzz.Read(dir, "../testdata/format1")
	check(t, err)
	var page bytes.Buffer
	check(t, Write(&page, contents, "v1"))
	return page.Bytes()
}

func TestPageIsSelfContainedText(t *testing.T) {
	page := samplePage(t)
	if found := regexp.MustCompile(`<img|<link|<script src|href="[^#]|url\(|cannot be shown`).Find(page); found != nil {
		t.Errorf("the page has %s", found)
	}
	if !bytes.Contains(page, []byte("<h3>&lt;/script&gt;&lt;img")) || !bytes.Contains(page, []byte("<polyline")) {
		t.Errorf("the cause or the chart is missing:\n%s", page)
	}
}

// driver works the page as a user does, and writes down what it sees.
const driver = `<iframe src="/report"></iframe><pre></pre><script>
onerror = message => document.querySelector("pre").textContent = JSON.stringify({error: message});
onload = () => {
  const page = frames[0].document, section = page.getElementById("differ-1");
  const side = section.querySelectorAll(".side")[1], cells = () => side.querySelectorAll(".grid .lane");
  const lane = n => [...cells()[n].children].map(part => part.textContent).join(" ") + " " + cells()[n].className;
  const seen = {title: section.querySelector("h3").textContent, name: section.querySelector("code").textContent,
    images: "" + page.images.length, lanes: "" + cells().length,
    start: side.querySelector("output").textContent, fed: lane(18), off: lane(5), unfed: lane(7)};
  cells()[18].dispatchEvent(new Event("pointerenter"));
  seen.source = side.querySelector(".source small").textContent;
  side.querySelector(".back").click();
  seen.back = side.querySelector(".current").textContent;
  side.querySelector(".back").click();
  side.querySelector(".back").click();
  seen.input = side.querySelector("output").textContent + " " + lane(18);
  side.querySelector(".culprit").click();
  seen.clicked = side.querySelector("output").textContent;
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>`

func TestStepsInBrowser(t *testing.T) {
	chromium := tooltest.Path(t, "chromium")
	pages := map[string][]byte{"/": []byte(driver), "/report": samplePage(t)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(pages[r.URL.Path])
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), chromium, args...).Output()
	check(t, err)
	var got map[string]string
	if match := regexp.MustCompile(`<pre>(.*)</pre>`).FindSubmatch(dom); match == nil || json.Unmarshal([]byte(html.UnescapeString(string(match[1]))), &got) != nil {
		t.Fatalf("the driver did not finish:\n%s", dom)
	}
	want := map[string]string{
		"title": hostile, "name": hostile, "images": "0", "lanes": "64", "start": "step 2 of 3",
		"fed":    "18 110 ←16 lane changed wrong",
		"off":    "5 ? lane off",
		"unfed":  "7 107 lane changed wrong", // its source is off, so it keeps the old value
		"source": "16", "back": "%0:vgpr_32 = COPY $vgpr0", "input": "input 18 112 lane wrong", "clicked": "step 2 of 3",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
