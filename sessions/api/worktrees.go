package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/view"
)

// The commands for a session whose members have worktrees.
var (
	Diff = define[DiffArgs, Changes](Command{
		Name: "diff", Group: GroupTeams, Who: Anyone, Tool: "team:diff",
		Summary: "Show what merging a session would change, or what a member changed", Guide: "changes in worktrees",
	})
	Merge = define[MergeArgs, Merging](Command{
		Name: "merge", Group: GroupTeams, Who: Person,
		Summary: "Merge a session's accepted work into your branch",
		Confirm: "Merge this session's work into your branch?",
	})
	Worktrees = define[SessionArgs, WorktreeList](Command{
		Name: "worktrees", Group: GroupTeams, Who: Anyone, Tool: "team:worktrees",
		Summary: "List a session's worktrees and their unmerged work", Guide: "unmerged work",
	})
)

// DiffArgs are the arguments of Diff.
type DiffArgs struct {
	SessionArgs
	Member string `json:"member,omitempty" cli:"[MEMBER]"`
	All    bool   `json:"all,omitempty" cli:"--all" jsonschema:"show all the work as it stands, with what a merge would leave out"`
}

// Changes are the result of Diff.
type Changes struct {
	ID     string `json:"id"`
	Member string `json:"member,omitempty"`
	// Patch is in git's format. Unless Preview is set, it is exactly what Merge would do to Branch.
	Patch string `json:"patch"`
	// Preview says that the patch is work as it stands, accepted or not, and Running that the session goes on.
	Preview bool `json:"preview,omitempty"`
	Running bool `json:"running,omitempty"`
	// Change names what would land, for MergeArgs.Expect. The patch leads from the commit Head to Tree.
	Change string `json:"change,omitempty"`
	Head   string `json:"head,omitempty"`
	Tree   string `json:"tree,omitempty"`
	// Squash says that the work would land as one commit, without its history.
	Squash bool `json:"squash,omitempty"`
	// LeftOut is the work that would not land.
	LeftOut []view.LeftOut `json:"left_out,omitempty"`
	// Conflicts lists the files in which members disagree.
	Conflicts []string `json:"conflicts,omitempty"`
	// Branch would get the session's work, and Clashes lists the files in which that conflicts with it.
	Branch  string   `json:"branch,omitempty"`
	Clashes []string `json:"clashes,omitempty"`
	// Obstacle says why the checkout can take no merge now.
	Obstacle string `json:"obstacle,omitempty"`
	// Cut says that the patch is only the start of a longer one.
	Cut bool `json:"cut,omitempty"`
}

// Shortened cuts the patch at the end of a line, to at most most bytes.
func (c Changes) Shortened(most int) Changes {
	if len(c.Patch) > most {
		c.Patch, c.Cut = c.Patch[:strings.LastIndexByte(c.Patch[:most], '\n')+1], true
	}
	return c
}

// Remarks are what a reader of the patch has to know, one line each.
func (c Changes) Remarks() (remarks []string) {
	switch {
	case c.Patch == "" && c.Preview:
		remarks = append(remarks, cmp.Or(c.Member, "The session")+" has changed nothing.")
	case c.Patch == "":
		remarks = append(remarks, "A merge would change nothing in "+cmp.Or(c.Branch, "your checkout")+".")
	case c.Running:
		remarks = append(remarks, "The session is still running: this is its unfinished work, not what would land.")
	case c.Preview && (c.Member == "" || len(c.LeftOut) > 0):
		remarks = append(remarks, fmt.Sprintf("This is the work as it stands, not what would land: `pimux diff %s` shows that.", c.ID))
	}
	remarks = append(remarks, describeLeftOut(c.ID, c.LeftOut)...)
	if len(c.LeftOut) > 0 && !c.Preview {
		remarks = append(remarks, fmt.Sprintf("`pimux diff %s --all` shows what is left out too.", c.ID))
	}
	if c.Squash {
		remarks = append(remarks, "The work would land as one commit, since your branch does not have the commits that it builds on.")
	}
	if len(c.Conflicts) > 0 {
		remarks = append(remarks, "The members' work conflicts in "+strings.Join(c.Conflicts, ", ")+".")
	}
	if len(c.Clashes) > 0 {
		remarks = append(remarks, fmt.Sprintf("The work conflicts with your branch %s in %s.", cmp.Or(c.Branch, "HEAD"), strings.Join(c.Clashes, ", ")))
	}
	if c.Obstacle != "" {
		remarks = append(remarks, "Nothing can be merged now, because "+c.Obstacle+".")
	}
	if c.Cut && c.Tree != "" {
		remarks = append(remarks, fmt.Sprintf("The diff is cut short: `git diff %.12s %.12s` shows all of it.", c.Head, c.Tree))
	} else if c.Cut {
		remarks = append(remarks, fmt.Sprintf("The diff is cut short: git shows all of the branches pimux/%s/*.", c.ID))
	}
	return remarks
}

func (c Changes) String() string { return c.Patch + strings.Join(c.Remarks(), "\n") }

// namedLeftOut is how many tasks are named in text. JSON has all.
const namedLeftOut = 20

func describeLeftOut(id string, left []view.LeftOut) (lines []string) {
	for _, l := range left[:min(len(left), namedLeftOut)] {
		line := "Left out: " + strings.TrimSuffix(sessions.OneLine(l.String()), ".") + "."
		if l.Approve != "" {
			line += fmt.Sprintf(" `pimux approve %s %s` lets it in.", id, l.Approve)
		}
		lines = append(lines, line)
	}
	if len(left) > namedLeftOut {
		lines = append(lines, fmt.Sprintf("Left out: %d more, which --json lists.", len(left)-namedLeftOut))
	}
	return lines
}

// MergeArgs are the arguments of Merge.
type MergeArgs struct {
	SessionArgs
	Resolve string `json:"resolve,omitempty" cli:"--resolve" jsonschema:"the member who gets a conflict as a task"`
	Expect  string `json:"expect,omitempty" cli:"--expect" jsonschema:"merge only this change, as diff --json names it"`
}

// A Merging is the result of Merge.
type Merging struct {
	ID     string `json:"id"`
	Branch string `json:"branch"`
	// Commit is where the branch stands now, and Files are those that the merge changed.
	Commit string   `json:"commit"`
	Files  []string `json:"files,omitempty"`
	// LeftOut is the work that did not land.
	LeftOut []view.LeftOut `json:"left_out,omitempty"`
	// Conflicts lists the files that stopped the merge, and Task is the one that resolves them.
	Conflicts []string `json:"conflicts,omitempty"`
	Task      string   `json:"task,omitempty"`
	// Note says in a line what happened.
	Note string `json:"note"`
	Cleanup
}

// Refused reports whether nothing landed although work is waiting: for a conflict, or for an approval.
func (m Merging) Refused() bool {
	waits := slices.ContainsFunc(m.LeftOut, func(l view.LeftOut) bool { return l.Approve != "" })
	return len(m.Conflicts) > 0 || len(m.Files) == 0 && waits
}

func (m Merging) String() string {
	return strings.Join(append([]string{m.Note}, describeLeftOut(m.ID, m.LeftOut)...), "\n") + m.Cleanup.String()
}

// A WorktreeList describes the worktrees of some members.
type WorktreeList []view.Worktree

func (l WorktreeList) String() string {
	var lines []string
	for _, state := range l {
		lines = append(lines, state.String())
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no worktrees.")
}

// Under lists the worktrees below a heading, after a line break. It is empty without any.
func (l WorktreeList) Under(heading string) string {
	if len(l) == 0 {
		return ""
	}
	return "\n" + heading + strings.ReplaceAll("\n"+l.String(), "\n", "\n  ")
}

// A Cleanup is the unmerged work that was found when a session's worktrees were removed.
type Cleanup struct {
	Kept      WorktreeList `json:"kept,omitempty"`
	Discarded WorktreeList `json:"discarded,omitempty"`
}

func (c Cleanup) String() string {
	return c.Discarded.Under("Discarded:") + c.Kept.Under("This work is not merged, so it is kept:")
}
