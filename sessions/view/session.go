// Package view is what readers see of a session: its JSON, and its text for people and models.
package view

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// A Session is a team session as readers see it: in `--json` output, in the UI and in state.json.
type Session struct {
	ID    string `json:"id"`
	Team  string `json:"team"`
	Goal  string `json:"goal"`
	Owner string `json:"owner"`
	// OwnerFile is the owner's transcript, if the owner has been a running Pi.
	OwnerFile string         `json:"owner_file,omitempty"`
	Status    graph.Status   `json:"status"`
	Usage     sessions.Usage `json:"usage"`
	// Closed is empty until the session is parked or archived.
	Closed    sessions.Closed `json:"closed,omitempty"`
	Ephemeral bool            `json:"ephemeral,omitempty"`
	Created   time.Time       `json:"created"`
	Updated   time.Time       `json:"updated"`
	// Dir is the session's folder, or empty if the session is not saved.
	Dir string `json:"dir,omitempty"`
	// Base is the commit that the members' worktrees start from, or empty in a shared checkout.
	Base string `json:"base,omitempty"`
	// Unmerged says that finished tasks have work that `pimux merge` has not brought into a branch.
	Unmerged bool `json:"unmerged,omitempty"`
	// UnseenFailure says that a task has failed, and no person has looked at it yet.
	UnseenFailure bool `json:"unseen_failure,omitempty"`
	// Untrusted marks a session that may have come with the project's files. It can only be read.
	Untrusted bool `json:"untrusted,omitempty"`
	// Foreign marks a folder that another tool wrote: only its transcripts can be read.
	Foreign bool `json:"foreign,omitempty"`
	// Imported is the id that an imported session had where it ran. Such a session is also Foreign.
	Imported string `json:"imported,omitempty"`
	// Problem says why the session cannot be read or saved.
	Problem string `json:"problem,omitempty"`
	// Workflow is the one that gave the session its first tasks, if any did.
	Workflow string `json:"workflow,omitempty"`
	// Budget is the session's, and Spent the largest share of any part of it that is used: work
	// pauses at 1.
	Budget sessions.Budget `json:"budget,omitzero"`
	Spent  float64         `json:"spent,omitempty"`
	// Unattended says that the work is paused at budget.unattended, until a person's next word.
	Unattended bool `json:"unattended,omitempty"`
	// Unread counts the messages that have not reached the owner.
	Unread  int      `json:"unread,omitempty"`
	Tasks   []Task   `json:"tasks"`
	Members []Member `json:"members"`
	// Messages holds the latest messages that people and agents wrote, oldest first.
	Messages []sessions.Message `json:"messages,omitempty"`
	// Work says which work in worktrees may be merged. Only a Full view has it, and it is not sent.
	Work []sessions.Work `json:"-"`
}

// A Member is a member of a session.
type Member struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Role        string `json:"role,omitempty"`
	Model       string `json:"model,omitempty"`
	// Task is the id of the member's active task, else of its next one, else of its last one.
	Task  string         `json:"task"`
	Usage sessions.Usage `json:"usage"`
	// Shell is the part of Usage that is in no transcript, because Pis in the member's shell used it.
	Shell sessions.Usage `json:"shell,omitzero"`
	Presence
}

// Presence is what a running server knows about a Pi right now. Of it only an unseen failure is stored.
type Presence struct {
	// Pane is the id of the Pi's pane. A retired Pi's pane keeps its last screen.
	Pane string `json:"pane,omitempty"`
	// PID is zero unless the Pi is running.
	PID int `json:"pid,omitempty"`
	// Busy is true from the start of a run until Pi has settled.
	Busy bool `json:"busy,omitempty"`
	// Activity is the current tool ("edit parser.go"), "starting" or "compacting", or empty.
	Activity string `json:"activity,omitempty"`
	// Context is the share of the context window in use, in percent.
	Context int `json:"context,omitempty"`
	// Branch is the git branch that it works on.
	Branch string `json:"branch,omitempty"`
	// LastActive is when its model or one of its tools last gave a sign of life.
	LastActive time.Time `json:"last_active,omitzero"`
	// Silent flags a Pi that is at work and has given no such sign for too long.
	Silent bool `json:"silent,omitempty"`
	// Reserved lists the first of its reservations.
	Reserved []string `json:"reserved,omitempty"`
	// Unseen marks a task that has ended since a person last looked at the member.
	Unseen bool `json:"unseen,omitempty"`
}

// Task returns the task with this id, or nil.
func (v *Session) Task(id string) *Task {
	for i := range v.Tasks {
		if v.Tasks[i].ID == id {
			return &v.Tasks[i]
		}
	}
	return nil
}

// Interrupted reports whether a crash or a stop of the server has cut a task short.
func (v *Session) Interrupted() bool {
	return slices.ContainsFunc(v.Tasks, func(t Task) bool { return t.Status == graph.Interrupted })
}

// Transcript is the path of a member's conversation, or empty if the session is not saved. The
// file does not exist until the member's Pi has started.
func (v *Session) Transcript(member string) string {
	if v.Dir == "" {
		return ""
	}
	return filepath.Join(v.Dir, member+sessions.TranscriptExt)
}

// Distrust marks a session that may not be the user's own, and drops what would lead a reader to files outside it.
func (v *Session) Distrust() { v.Untrusted, v.OwnerFile, v.Base = true, "", "" }

// Detail says how much of a session a Session holds.
type Detail int

// The levels of detail.
const (
	Brief Detail = iota // for state.json and listings: no task texts, handoffs or messages
	Live                // for the fleet: Brief with the start of each recent message
	Full
)

const (
	recentMessages = 100
	liveText       = 400
)

// Of describes a session. The result shares nothing that the State will change.
func Of(s *sessions.State, detail Detail) Session {
	v := Session{
		ID: s.ID, Team: s.Team, Goal: s.Goal, Owner: s.Owner, OwnerFile: s.OwnerFile, Status: s.Graph.Status(), Usage: s.Usage(),
		Closed: s.Closed, Ephemeral: s.Ephemeral, Created: s.Created, Updated: s.Updated, Unread: len(s.Queue(sessions.Lead)),
		Workflow: s.Rules.Workflow, Base: s.Base, Unmerged: s.Unmerged(), Budget: s.Rules.Budget, Spent: s.Spent(s.Updated), Unattended: s.Unattended != "" && s.Running(),
		Tasks: make([]Task, 0, s.Graph.Len()), Members: make([]Member, 0, len(s.Members)),
	}
	for _, t := range s.Graph.Tasks() {
		task := taskOf(s.Graph, t)
		if detail != Full {
			task.Text, task.Handoff = "", ""
		}
		v.Tasks = append(v.Tasks, task)
	}
	for _, m := range s.Members {
		meter := s.Meter(m.Name)
		member := Member{Name: m.Name, DisplayName: m.DisplayName, Role: m.Role, Model: cmp.Or(meter.Model, m.Model), Usage: meter.Usage, Shell: meter.Shell}
		if t := s.Graph.Current(m.Name); t != nil {
			member.Task = t.ID
		}
		v.Members = append(v.Members, member)
	}
	for m := range s.NewestMessages() {
		if detail == Brief || len(v.Messages) == recentMessages {
			break
		}
		if m.From != sessions.Engine {
			if detail == Live {
				m.Text = sessions.Clip(m.Text, liveText)
			}
			v.Messages = append(v.Messages, m)
		}
	}
	slices.Reverse(v.Messages)
	if detail == Full && s.Base != "" {
		v.Work = s.Work()
	}
	v.markUnseen(s)
	return v
}
