package bundle

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"pimux/sessions"
	"pimux/sessions/store"
)

// The limits of an archive, unpacked.
const (
	MaxSize  = 1 << 30
	MaxFiles = 10_000
	// maxState bounds the state and the events, which are read whole, and maxEntries their lists.
	maxState   = 50 << 20
	maxEntries = 250_000
	// maxDirectory bounds the archive's own list of its files.
	maxDirectory = 8 << 20
)

func isState(name string) bool { return name == store.ImportedView || name == store.ImportedFeed }

// checkHeaders allows only the files of a bundle. Their sizes can be believed, since package zip
// fails a file that is longer than its header says.
func checkHeaders(headers []*zip.FileHeader) error {
	if len(headers) > MaxFiles {
		return fmt.Errorf("it has %d files; the limit is %d", len(headers), MaxFiles)
	}
	var total uint64
	for _, h := range headers {
		state := isState(h.Name)
		transcript := path.Dir(h.Name) == "." && path.Ext(h.Name) == ".jsonl"
		total += min(h.UncompressedSize64, MaxSize+1)
		switch {
		case !fs.ValidPath(strings.TrimSuffix(h.Name, "/")) || strings.ContainsFunc(h.Name, unicode.IsControl):
			return fmt.Errorf("the path %.200q is not one inside the bundle", h.Name)
		case !h.Mode().IsRegular() && !h.Mode().IsDir():
			return fmt.Errorf("%.200q is a link or a device, and a bundle holds only files", h.Name)
		case !state && !transcript && !strings.HasPrefix(h.Name, sessions.ArtifactsDir+"/"):
			return fmt.Errorf("%.200q does not belong in a bundle", h.Name)
		case state && h.UncompressedSize64 > maxState:
			return fmt.Errorf("%s is larger than the limit of %d MiB", h.Name, maxState>>20)
		case total > MaxSize:
			return fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxSize>>20)
		}
	}
	return nil
}

// checkLists refuses JSON that is, or directly holds, too long a list. Decoded, an entry of two bytes takes hundreds.
func checkLists(data []byte) error {
	root := gjson.ParseBytes(data)
	lists := []gjson.Result{root}
	for _, value := range root.ForEach {
		if root.IsArray() {
			break
		}
		if value.IsArray() && len(value.Raw) > maxEntries {
			lists = append(lists, value)
		}
	}
	for _, list := range lists {
		if n := list.Get("#").Int(); n > maxEntries {
			return fmt.Errorf("it has a list of %d entries; the limit is %d", n, maxEntries)
		}
	}
	return nil
}

// limitedReaderAt is a file of which only so much more may be read.
type limitedReaderAt struct {
	io.ReaderAt
	left int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, fmt.Errorf("it has more than the limit of %d files", MaxFiles)
	}
	return r.ReaderAt.ReadAt(p, offset)
}
