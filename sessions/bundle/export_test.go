package bundle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/sessions/secret"
	"pimux/sessions/view"
)

func TestAnEntryAfterDamageIsExportedWholeAndMasked(t *testing.T) {
	const damage = "\x00\x00" + `{"type":"message","text":"cut `
	const entry = `{"type":"message","parentId":"a","message":{"role":"assistant","errorMessage":"401: %s"}}` + "\n"
	path := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(path, []byte(damage+strings.Replace(entry, "%s", "f7Kq2Lm9Xw4Rt8Yp3Vb6", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := Source{Mask: secret.NewMasker(nil, "", "")}.copy(t.Context(), &out, view.File{Name: "a.jsonl", Path: path})
	if want := damage + strings.Replace(entry, "%s", secret.Masked, 1); err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
