package secret

import (
	"bytes"
	"io"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
)

// Keys hides the keys that it has learnt. It forgets none, since an agent may repeat a token after
// Pi has renewed it. Any goroutine may use it, and only Learn and Refresh touch the disk or wait.
type Keys struct {
	project, history string
	table            atomic.Pointer[table]

	mu       sync.Mutex
	known    digests
	recorded digests // in the history file; nil until that has been read
	files    map[string]*piFile
}

// A piFile is one of Pi's files as it was last read.
type piFile struct {
	info     os.FileInfo
	settings []setting
	// env has the variables of every Pi that reads the file.
	env environment
}

// NewKeys returns Keys that know none yet. If history is not empty, it names the file in which the
// digests of the keys are kept for NewMasker.
func NewKeys(project, history string) *Keys {
	return &Keys{project: project, history: history, known: digests{}, files: map[string]*piFile{}}
}

// Learn adds the keys of an environment, and those in the files of a Pi that runs in it.
func (k *Keys) Learn(entries []string) {
	env := parseEnvironment(entries)
	found := env.keys()
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, path := range env.piFiles(k.project) {
		if k.files[path] == nil {
			k.files[path] = &piFile{env: environment{}}
		}
		file := k.files[path]
		maps.Copy(file.env, env)
		file.reload(path)
		found = append(found, file.keys()...)
	}
	k.add(found)
}

// Refresh adds the keys in those of Pi's files that have changed.
func (k *Keys) Refresh() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for path, file := range k.files {
		if file.reload(path) {
			k.add(file.keys())
		}
	}
}

func (f *piFile) reload(path string) (changed bool) {
	info, err := os.Stat(path)
	if err != nil || f.info != nil && os.SameFile(info, f.info) && info.Size() == f.info.Size() && info.ModTime().Equal(f.info.ModTime()) {
		return false
	}
	f.info = info
	f.settings = readSettings(path)
	return true
}

func (f *piFile) keys() (keys []key) {
	for _, s := range f.settings {
		keys = append(keys, s.keys(f.env)...)
	}
	return keys
}

func (k *Keys) add(found []key) {
	for _, one := range found {
		if one.rating == certain {
			k.known.add(one)
		}
	}
	if t := k.table.Load(); len(k.known) == 0 || t != nil && maps.Equal(t.digests, k.known) {
		return
	}
	k.table.Store(newTable(k.known))
	if k.history != "" {
		k.record()
	}
}

func (k *Keys) record() {
	if k.recorded == nil {
		k.recorded = readHistory(k.history)
	}
	var added []digest
	for d := range k.known {
		if _, ok := k.recorded[d]; !ok {
			added = append(added, d)
		}
	}
	if err := appendHistory(k.history, added); err != nil {
		slog.Warn("an export will know only the keys of its own time", "error", err)
		return
	}
	maps.Copy(k.recorded, k.known)
}

// Hide replaces each key by $NAME, which an agent can still use in its shell, or else by Masked.
func (k *Keys) Hide(text string) string {
	if known := k.table.Load(); known != nil {
		text, _ = replace(text, finder{known: known}.find(text, maxNesting))
	}
	return text
}

// HideError is Hide for the words of a provider or of a Pi that has failed. Nobody works from them,
// so what only looks like a key goes too.
func (k *Keys) HideError(message string) string {
	message = k.Hide(message)
	message, _ = replace(message, append(finder{forms: true}.find(message, maxNesting), findRefused(message)...))
	return message
}

// HideFields applies Hide to the fields tagged is:"prose", and HideError to those tagged is:"error",
// at any depth of what args points to. Paths and names stay.
func (k *Keys) HideFields(args any) { k.hideValue(reflect.ValueOf(args), "") }

func (k *Keys) hideValue(v reflect.Value, tag string) {
	switch kind := v.Kind(); {
	case kind == reflect.String && tag == "prose":
		v.SetString(k.Hide(v.String()))
	case kind == reflect.String && tag == "error":
		v.SetString(k.HideError(v.String()))
	case kind == reflect.Pointer:
		k.hideValue(v.Elem(), tag)
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			k.hideValue(v.Index(i), tag)
		}
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				k.hideValue(value, field.Tag.Get("is"))
			}
		}
	}
}

// maxPending bounds what a Writer holds back of a line.
const maxPending = 1 << 20

// Writer returns a writer that hides keys a line at a time. Close passes on the last line.
func (k *Keys) Writer(w io.Writer) io.WriteCloser { return &writer{keys: k, out: w} }

type writer struct {
	keys    *Keys
	out     io.Writer
	pending []byte
}

func (w *writer) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		return len(p), w.flush(len(w.pending) - len(p) + i + 1)
	}
	if len(w.pending) > maxPending {
		cut := len(w.pending) - maxKey
		for _, s := range w.keys.table.Load().find(string(w.pending)) {
			if s.start < cut && cut < s.end {
				cut = s.end
			}
		}
		return len(p), w.flush(cut)
	}
	return len(p), nil
}

func (w *writer) Close() error { return w.flush(len(w.pending)) }

func (w *writer) flush(n int) error {
	w.keys.Refresh()
	_, err := io.WriteString(w.out, w.keys.Hide(string(w.pending[:n])))
	w.pending = append(w.pending[:0], w.pending[n:]...)
	return err
}
