package command

import (
	"context"
	"log/slog"
	"sync"

	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// handMerges finds the sessions whose work a person has merged with git, so that they stop asking for it.
type handMerges struct {
	sessions *server.Registry
	root     string

	mu sync.Mutex
	// branches is where the repository stood at the last look, and lacking has the last change of
	// each session whose work it then lacked.
	branches string
	lacking  map[string]int64
}

// record asks git only about the sessions that have changed, unless a branch has.
func (h *handMerges) record(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	looked := false
	for _, v := range h.sessions.Heads() {
		if !v.Unmerged || !v.StaysInView() || v.Status == graph.Running {
			continue
		}
		if !looked {
			h.forgetIfBranchesMoved(ctx)
			looked = true
		}
		if h.lacking[v.ID] == v.Updated.UnixNano() {
			continue
		}
		h.lacking[v.ID] = v.Updated.UnixNano()
		if err := h.recordIfLanded(ctx, v); err != nil {
			slog.Warn("look for a merge by hand", "session", v.ID, "error", err)
		}
	}
}

func (h *handMerges) forgetIfBranchesMoved(ctx context.Context) {
	branches, err := worktree.Branches(ctx, h.root)
	if err != nil || h.lacking == nil || branches != h.branches {
		h.lacking = map[string]int64{}
	}
	h.branches = branches
}

func (h *handMerges) recordIfLanded(ctx context.Context, head view.Session) error {
	person := server.Caller{Who: api.Person}
	v, _, err := h.sessions.Read(person, head.ID)
	if err != nil || !worktree.Open(h.root, v.ID, v.Base, worktree.Options{}).HasLanded(ctx, workOf(v)) {
		return err
	}
	_, err = h.sessions.Use(person, v.ID, func(tx *server.Tx, sess *server.Session) error {
		if sess.Updated.Equal(v.Updated) { // else it may have more work than git was asked about
			sess.Merged = sess.WorkDigest()
		}
		tx.ReleaseIfJustHeld(sess)
		return nil
	})
	return err
}
