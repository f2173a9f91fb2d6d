package bundle

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/sessions/store"
)

func TestListsThatWouldFillMemoryAreRefused(t *testing.T) {
	list := "[" + strings.Repeat("{},", maxEntries) + "{}]"
	for name, text := range map[string]string{store.ImportedView: `{"Tasks": ` + list + "}", store.ImportedFeed: list} {
		file, err := os.Create(filepath.Join(t.TempDir(), "bundle.zip"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		archive := zip.NewWriter(file)
		for _, name := range []string{name, store.ImportedView} {
			out, _ := archive.Create(name)
			_, _ = out.Write([]byte(text))
		}
		_ = archive.Close()
		info, _ := file.Stat()
		fill, err := open(t.Context(), file, info.Size())
		if err == nil {
			err = fill(t.TempDir())
		}
		if err == nil || !strings.Contains(err.Error(), "250001 entries") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := openCrew(strings.NewReader(`{"events": `+list+"}"), 1); err == nil || !strings.Contains(err.Error(), "250001 entries") {
		t.Errorf("got %v", err)
	}
}
