package page

import (
	"crypto/sha256"
	"encoding/base64"
	"testing"
)

func TestScriptHashIsThatOfTheScript(t *testing.T) {
	sum := sha256.Sum256([]byte(script))
	if want := base64.StdEncoding.EncodeToString(sum[:]); scriptHash != want {
		t.Errorf("page.js has changed; set scriptHash to %q", want)
	}
}
