package api

import (
	"cmp"
	"fmt"
	"strings"

	"pimux/sessions/worktree"
)

// The commands for a session whose members have worktrees.
var (
	Diff = define[DiffArgs, Changes](Command{
		Name: "diff", Group: GroupTeams, Who: Anyone, Tool: "team:diff",
		Summary: "Show what a session or a member changed in its worktrees", Guide: "changes in worktrees",
	})
	Merge = define[MergeArgs, Merging](Command{
		Name: "merge", Group: GroupTeams, Who: Person,
		Summary: "Merge the members' work into your branch",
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
}

// Changes are the result of Diff.
type Changes struct {
	ID     string `json:"id"`
	Member string `json:"member,omitempty"`
	// Patch is in git's format, and includes uncommitted work.
	Patch string `json:"patch"`
	// Conflicts lists the files in which members disagree.
	Conflicts []string `json:"conflicts,omitempty"`
	// Branch would get the session's work, and Clashes lists the files in which that conflicts with it.
	Branch  string   `json:"branch,omitempty"`
	Clashes []string `json:"clashes,omitempty"`
	// Cut says that the patch is only the start of a longer one.
	Cut bool `json:"cut,omitempty"`
}

// Remarks are what a reader of the patch has to know.
func (c Changes) Remarks() (remarks []string) {
	if c.Patch == "" {
		remarks = append(remarks, cmp.Or(c.Member, "The session")+" has changed nothing.")
	}
	if len(c.Conflicts) > 0 {
		remarks = append(remarks, "The members' work conflicts in "+strings.Join(c.Conflicts, ", ")+".")
	}
	if len(c.Clashes) > 0 {
		remarks = append(remarks, fmt.Sprintf("The work conflicts with your branch %s in %s.", c.Branch, strings.Join(c.Clashes, ", ")))
	}
	if c.Cut {
		remarks = append(remarks, fmt.Sprintf("The diff is cut short: git shows all of the branches pimux/%s/*.", c.ID))
	}
	return remarks
}

func (c Changes) String() string { return c.Patch + strings.Join(c.Remarks(), "\n") }

// MergeArgs are the arguments of Merge.
type MergeArgs struct {
	SessionArgs
	Resolve string `json:"resolve,omitempty" cli:"--resolve" jsonschema:"the member who gets a conflict as a task"`
}

// A Merging is the result of Merge.
type Merging struct {
	ID     string `json:"id"`
	Branch string `json:"branch"`
	// Commit is where the branch stands now, and Files are those that the merge changed.
	Commit string   `json:"commit"`
	Files  []string `json:"files,omitempty"`
	// Conflicts lists the files that stopped the merge, and Task is the one that resolves them.
	Conflicts []string `json:"conflicts,omitempty"`
	Task      string   `json:"task,omitempty"`
	// Note says in a line what happened.
	Note string `json:"note"`
	Cleanup
}

func (m Merging) String() string { return m.Note + m.Cleanup.String() }

// A WorktreeList describes the worktrees of some members.
type WorktreeList []worktree.State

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
