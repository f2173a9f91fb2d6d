package steer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"pimux/sessions/api"
)

// DraftsPath is where unsent drafts wait from one attach to the next: beside the server's socket.
func DraftsPath(p api.Project) string { return filepath.Join(api.RuntimeDir(), p.Key()+".drafts") }

func readDrafts(path string) (map[string]string, error) {
	drafts := map[string]string{}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &drafts)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return drafts, err
}

// Restore takes up the saved drafts, and returns the function that saves them again. That writes only
// what this client has changed, and so keeps the drafts of others.
func (o *Outbox) Restore(path string) (save func() error) {
	before, _ := readDrafts(path) // a damaged file is replaced
	for id, text := range before {
		o.draft(id).SetText(text)
	}
	return func() error {
		drafts, _ := readDrafts(path)
		for id, editor := range o.drafts {
			switch text := editor.Text(); {
			case text == before[id]:
			case strings.TrimSpace(text) == "":
				delete(drafts, id)
			default:
				drafts[id] = text
			}
		}
		if len(drafts) == 0 {
			return os.RemoveAll(path)
		}
		data, err := json.Marshal(drafts)
		return errors.Join(err, renameio.WriteFile(path, data, 0o600))
	}
}
