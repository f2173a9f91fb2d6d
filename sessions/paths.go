package sessions

import "path/filepath"

const (
	snapshotName  = "state.json"
	journalName   = "journal.ndjson"
	transcriptExt = ".jsonl"
)

func transcriptPath(dir, member string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, member+transcriptExt)
}
