package trust

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"pimux/teams/internal/disk"
)

// ByPi reports whether the user has told Pi to trust a project, for good. Pi keeps the answers by
// folder, and the one for the nearest folder counts.
func ByPi(root string) bool {
	dir, err := filepath.EvalSymlinks(root)
	if err != nil {
		return false
	}
	data, _ := os.ReadFile(filepath.Join(disk.PiDir(), "trust.json")) // without it, nothing is trusted
	answers := gjson.ParseBytes(data).Map()
	for !answers[dir].IsBool() && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return answers[dir].Type == gjson.True
}
