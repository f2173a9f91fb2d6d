// Package history answers questions across the transcripts of team sessions: where a text occurs,
// and what was spent by whom and when. It only reads, and needs no server.
package history

import (
	"context"

	"pimux/sessions/transcript"
	"pimux/sessions/view"
)

// MaxHits is the usual limit of a search.
const MaxHits = 1000

// A Hit is a match in a member's conversation.
type Hit struct {
	Session string `json:"session_id"`
	Member  string `json:"member"`
	transcript.Hit
}

// Search returns the first hits in the sessions, in their order, and whether there are more. An
// error about one transcript comes with the hits in the others.
func Search(ctx context.Context, views []view.Session, text string, limit int) (hits []Hit, more bool, err error) {
	var paths []string
	owners := map[string]Hit{}
	for i := range views {
		for _, member := range views[i].Members {
			if path := views[i].Transcript(member.Name); path != "" {
				paths = append(paths, path)
				owners[path] = Hit{Session: views[i].ID, Member: member.Name}
			}
		}
	}
	found, err := transcript.Search(ctx, paths, transcript.NewQuery(text), max(limit, limit+1))
	hits = make([]Hit, 0, len(found))
	for _, f := range found[:min(limit, len(found))] {
		hit := owners[f.Path]
		hit.Hit = f
		hits = append(hits, hit)
	}
	return hits, len(found) > limit, err
}
