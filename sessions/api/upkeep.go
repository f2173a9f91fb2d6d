package api

import (
	"cmp"
	"fmt"
	"strings"

	"pimux/sessions"
	"pimux/sessions/view"
)

// The commands for watching over a project, taking sessions out and in, and tidying up.
var (
	Events = define[EventsArgs, []sessions.Entry](Command{
		Name: "events", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "Print a session's numbered events, and follow them across restarts",
	})
	Health = define[None, Findings](Command{
		Name: "health", Group: GroupSessions, Who: Anyone, Tool: "team:health",
		Summary: "Find stuck tasks, leftover processes and worktrees, and damaged state", Guide: "stuck or damaged things",
	})
	Exhausted = define[None, DeadLetters](Command{
		Name: "exhausted", Group: GroupSessions, Who: Anyone, Tool: "team:exhausted",
		Summary: "List the tasks that ran out of retries and fallback models", Guide: "tasks out of tries",
	})
	Export = define[ExportArgs, Written](Command{
		Name: "export", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "Write a session as one file with its secrets masked: a bundle, HTML or Markdown",
	})
	Import = define[ImportArgs, view.Session](Command{
		Name: "import", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "Add a bundle to the sessions, to be read only",
	})
	Prune = define[PruneArgs, Pruning](Command{
		Name: "prune", Group: GroupSetup, Who: Person,
		Summary: "Delete old finished sessions, by count or by age",
	})
	Uninstall = define[UninstallArgs, Removal](Command{
		Name: "uninstall", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Stop every server and remove pimux's own files; sessions and unmerged work stay",
	})
)

// EventsArgs are the arguments of Events.
type EventsArgs struct {
	SessionArgs
	After  int  `json:"after,omitempty" cli:"--after" jsonschema:"start after the event with this seq"`
	Follow bool `json:"follow,omitempty" cli:"--follow" jsonschema:"keep printing what happens; in JSON, one object a line"`
}

// ExportArgs are the arguments of Export.
type ExportArgs struct {
	SessionArgs
	Path   string `json:"path,omitempty" cli:"[FILE]" is:"local"`
	Format string `json:"format,omitempty" cli:"--format" enum:"bundle,html,markdown,md" jsonschema:"bundle, html or markdown (default: by FILE's ending, else bundle)"`
	NoMask bool   `json:"no_mask,omitempty" cli:"--no-mask" jsonschema:"keep secrets and the home path as they are"`
	Force  bool   `json:"force,omitempty" cli:"--force" jsonschema:"replace FILE if it exists"`
}

// ImportArgs are the arguments of Import.
type ImportArgs struct {
	Path string `json:"path" cli:"FILE" is:"local"`
}

// A Finding is something that Health found wrong.
type Finding struct {
	// Kind is stuck, waiting, interrupted, process, worktree, damaged or metrics.
	Kind    string `json:"kind"`
	Session string `json:"session,omitempty"`
	PID     int    `json:"pid,omitempty"`
	Detail  string `json:"detail"`
	Next    string `json:"next"`
}

// Findings are the result of Health.
type Findings []Finding

func (all Findings) String() string {
	lines := make([]string, len(all))
	for i, f := range all {
		lines[i] = fmt.Sprintf("%-11s  %s\n%13s%s", f.Kind, strings.TrimSpace(f.Session+" "+sessions.Clip(sessions.OneLine(f.Detail), 600)), "", f.Next)
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing is stuck, left over or damaged.")
}

// A DeadLetter is a task that ran out of tries.
type DeadLetter struct {
	Session string `json:"session"`
	Task    string `json:"task"`
	Error   string `json:"error"`
}

// DeadLetters are the result of Exhausted, newest session first.
type DeadLetters []DeadLetter

func (d DeadLetters) String() string {
	if len(d) == 0 {
		return "No task has run out of tries."
	}
	lines := make([]string, len(d))
	for i, letter := range d {
		lines[i] = fmt.Sprintf("%s %s: %s", letter.Session, letter.Task, sessions.Clip(sessions.OneLine(letter.Error), 200))
	}
	return strings.Join(lines, "\n")
}

// PruneArgs are the arguments of Prune. With both Keep and OlderThan, a session must be past both.
type PruneArgs struct {
	Keep       string   `json:"keep,omitempty" cli:"--keep" jsonschema:"keep this many of the sessions that were last active"`
	OlderThan  Duration `json:"older_than,omitempty" cli:"--older-than" jsonschema:"only sessions without activity for this long, such as 30d"`
	Unfinished bool     `json:"unfinished,omitempty" cli:"--unfinished" jsonschema:"also sessions that could be resumed"`
	DryRun     bool     `json:"dry_run,omitempty" cli:"--dry-run" jsonschema:"say what would be deleted"`
	Yes        bool     `json:"yes,omitempty" cli:"--yes" jsonschema:"delete without asking"`
	// Only, if not nil, lists the sessions that the person agreed to.
	Only []string `json:"only,omitzero" is:"local"`
}

// A Pruning is the result of Prune. Spared lists the sessions that are old enough and stay anyway.
type Pruning struct {
	DryRun  bool     `json:"dry_run"`
	Deleted []Pruned `json:"deleted"`
	Spared  []Pruned `json:"spared"`
}

// Pruned is a session that Prune considered.
type Pruned struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Goal   string `json:"goal"`
	Reason string `json:"reason,omitempty"`
	// Failed says that deleting it was tried.
	Failed bool `json:"failed,omitempty"`
}

func (p Pruning) String() string {
	verb := "Deleted"
	if p.DryRun {
		verb = "Would delete"
	}
	var lines []string
	for _, s := range p.Deleted {
		lines = append(lines, fmt.Sprintf("%s %s (%s): %s", verb, s.ID, s.Status, s.Goal))
	}
	if len(lines) == 0 {
		lines = append(lines, "There is nothing to delete.")
	}
	for _, s := range p.Spared {
		lines = append(lines, fmt.Sprintf("%s stays: %s", s.ID, s.Reason))
	}
	return strings.Join(lines, "\n")
}

// Question is what a person is asked before the sessions of a dry run are deleted.
func (p Pruning) Question() string {
	return fmt.Sprintf("%s\nDelete %d of the sessions, with their transcripts, for good?", p, len(p.Deleted))
}

// UninstallArgs are the arguments of Uninstall.
type UninstallArgs struct {
	Yes bool `json:"yes,omitempty" cli:"--yes" jsonschema:"do not ask"`
}

// A Removal is the result of Uninstall.
type Removal struct {
	// Stopped lists the projects whose servers were running.
	Stopped []string `json:"stopped"`
	Removed []string `json:"removed"`
	Kept    []string `json:"kept"`
	// Program is pimux itself, which is for whatever installed it to remove.
	Program string `json:"program"`
}

func (r Removal) String() string {
	var b strings.Builder
	for i, paths := range [][]string{r.Stopped, r.Removed, r.Kept} {
		for _, path := range paths {
			fmt.Fprintln(&b, []string{"Stopped the server of", "Removed", "Kept"}[i], path)
		}
	}
	return b.String() + "Only the program is left to delete: " + r.Program
}
