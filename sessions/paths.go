package sessions

import "path/filepath"

// ArtifactsDir is the folder, in a session's, that holds the outputs of its tasks.
const ArtifactsDir = "artifacts"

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
