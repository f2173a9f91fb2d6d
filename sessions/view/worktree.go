package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// LeftOut is work that a merge does not bring in.
type LeftOut struct {
	Task   string   `json:"task"`
	Member string   `json:"member"`
	Reason string   `json:"reason"`
	Files  []string `json:"files,omitempty"`
	// Approve is the task that the user has to approve for this work to land. It is empty if nothing can bring the work back.
	Approve string `json:"approve,omitempty"`
}

// String describes the work on one line.
func (l LeftOut) String() string {
	if len(l.Files) == 0 {
		return l.Task + ": " + l.Reason
	}
	return l.Task + " (" + Some(l.Files) + "): " + l.Reason
}

// A Worktree says what a member's worktree and branch hold that exists nowhere else.
type Worktree struct {
	Member string `json:"member"`
	// Path is empty if only the branch is left.
	Path   string `json:"path,omitempty"`
	Branch string `json:"branch"`
	// Commits counts those that none of the user's branches has.
	Commits int `json:"unmerged_commits"`
	// Files lists the uncommitted, untracked and ignored ones.
	Files []string `json:"files,omitempty"`
	// Error says why the worktree could not be examined or removed.
	Error string `json:"error,omitempty"`
}

// String describes the work on one line.
func (st Worktree) String() string {
	var what []string
	if st.Commits == 1 {
		what = append(what, "1 unmerged commit on "+st.Branch)
	} else if st.Commits > 1 {
		what = append(what, strconv.Itoa(st.Commits)+" unmerged commits on "+st.Branch)
	}
	if len(st.Files) > 0 {
		what = append(what, "uncommitted "+Some(st.Files))
	}
	if st.Error != "" {
		what = append(what, st.Error)
	}
	text := st.Member + ": " + cmp.Or(strings.Join(what, "; "), "nothing to merge")
	if st.Path != "" {
		text += " (in " + st.Path + ")"
	}
	return text
}

// Merged reports whether removing the worktree and the branch would lose nothing.
func (st Worktree) Merged() bool { return st.Commits == 0 && len(st.Files) == 0 && st.Error == "" }

// Some lists the first few names, for a message.
func Some(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
