package sessions

import (
	"path/filepath"
	"time"
)

// Spent is the largest share of any part of the budget that is used.
func (s *State) Spent(now time.Time) float64 { return s.spent(now) }

// View locates transcripts for package script.
type View struct{ Dir string }

// Transcript is the path of a member's conversation, or empty if the session is not saved.
func (v View) Transcript(member string) string {
	if v.Dir == "" {
		return ""
	}
	return filepath.Join(v.Dir, member+TranscriptExt)
}
