package sessions

import (
	"cmp"
	"slices"
	"time"

	"pimux/teams/graph"
)

// A View is a team session as readers see it: in `--json` output, in the UI and in state.json.
type View struct {
	ID    string `json:"id"`
	Team  string `json:"team"`
	Goal  string `json:"goal"`
	Owner string `json:"owner"`
	// OwnerFile is the owner's transcript, if the owner has been a running Pi.
	OwnerFile string       `json:"owner_file,omitempty"`
	Status    graph.Status `json:"status"`
	Usage     Usage        `json:"usage"`
	// Closed is empty until the session is parked or archived.
	Closed    Closed    `json:"closed,omitempty"`
	Ephemeral bool      `json:"ephemeral,omitempty"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`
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
	Budget Budget  `json:"budget,omitzero"`
	Spent  float64 `json:"spent,omitempty"`
	// Unattended says that the work is paused at budget.unattended, until a person's next word.
	Unattended bool `json:"unattended,omitempty"`
	// Unread counts the messages that have not reached the owner.
	Unread  int          `json:"unread,omitempty"`
	Tasks   []TaskView   `json:"tasks"`
	Members []MemberView `json:"members"`
	// Messages holds the latest messages that people and agents wrote, oldest first.
	Messages []Message `json:"messages,omitempty"`
}

// A TaskView is a task with what can be derived about it. A ready task that is held shows as
// needing input. Text, Handoff and Messages of the
// session are left out of listings.
type TaskView struct {
	graph.Task
	// WaitsFor lists the unfinished dependencies of a waiting task. Without any, the task waits
	// for its member or for a free slot.
	WaitsFor []string `json:"waits_for,omitempty"`
}

// A MemberView is a member of a session.
type MemberView struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Role        string `json:"role,omitempty"`
	Model       string `json:"model,omitempty"`
	// Task is the id of the member's active task, else of its next one, else of its last one.
	Task  string `json:"task"`
	Usage Usage  `json:"usage"`
	// Shell is the part of Usage that is in no transcript, because Pis in the member's shell used it.
	Shell Usage `json:"shell,omitzero"`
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

// Usage is what a conversation has consumed, counted as Pi counts it.
type Usage struct {
	Tokens int64   `json:"tokens"`
	Cost   float64 `json:"cost"`
	// Estimated says that a model reported no usage, so some of this is worked out from the length of the text.
	Estimated bool `json:"estimated,omitempty"`
}

// Closed is how a session was closed.
type Closed string

// A parked session has no processes and can be reused. An archived one is read only.
const (
	Parked   Closed = "parked"
	Archived Closed = "archived"
)

// Task returns the task with this id, or nil.
func (v *View) Task(id string) *TaskView {
	for i := range v.Tasks {
		if v.Tasks[i].ID == id {
			return &v.Tasks[i]
		}
	}
	return nil
}

// Interrupted reports whether a crash or a stop of the server has cut a task short.
func (v *View) Interrupted() bool {
	return slices.ContainsFunc(v.Tasks, func(t TaskView) bool { return t.Status == graph.Interrupted })
}

// Transcript is the path of a member's conversation, or empty if the session is not saved. The
// file does not exist until the member's Pi has started.
func (v *View) Transcript(member string) string { return transcriptPath(v.Dir, member) }

// Detail says how much of a session a View holds.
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

// View describes the session. The result shares nothing that the State will change.
func (s *State) View(detail Detail) View {
	v := View{
		ID: s.ID, Team: s.Team, Goal: s.Goal, Owner: s.Owner, OwnerFile: s.OwnerFile, Status: s.Graph.Status(), Usage: s.Usage(),
		Closed: s.Closed, Ephemeral: s.Ephemeral, Created: s.Created, Updated: s.Updated, Unread: len(s.queues[Lead]),
		Workflow: s.Rules.Workflow, Base: s.Base, Unmerged: s.Unmerged(), Budget: s.Rules.Budget, Spent: s.spent(s.Updated), Unattended: s.Unattended != "" && s.Running(),
		Tasks: make([]TaskView, 0, s.Graph.Len()), Members: make([]MemberView, 0, len(s.Members)),
	}
	for _, t := range s.Graph.Tasks() {
		task := TaskView{Task: *t}
		task.Progress = graph.Progress{Pause: t.Progress.Pause}
		if t.Status == graph.Waiting {
			task.WaitsFor = s.Graph.Unmet(t)
		}
		if t.Status == graph.Waiting && len(t.Holds) > 0 && len(task.WaitsFor) == 0 {
			task.Status, task.Progress.Pause, task.Reason = graph.NeedsInput, graph.PauseHold, describeHolds(t)
		}
		if task.Verdicts = nil; !t.Progress.RetryAt.IsZero() {
			task.Progress.RetryAt = t.Progress.RetryAt
		}
		if detail != Full {
			task.Text, task.Handoff = "", ""
		}
		v.Tasks = append(v.Tasks, task)
	}
	for _, m := range s.Members {
		meter := s.meters[m.Name]
		member := MemberView{Name: m.Name, DisplayName: m.DisplayName, Role: m.Role, Model: cmp.Or(meter.Model, m.Model), Usage: meter.Usage, Shell: meter.Shell}
		if t := s.Graph.Current(m.Name); t != nil {
			member.Task = t.ID
		}
		v.Members = append(v.Members, member)
	}
	for _, m := range slices.Backward(s.messages) {
		if detail == Brief || len(v.Messages) == recentMessages {
			break
		}
		if m := *m; m.From != Engine {
			if detail == Live {
				m.Text = Clip(m.Text, liveText)
			}
			v.Messages = append(v.Messages, m)
		}
	}
	slices.Reverse(v.Messages)
	s.markUnseen(&v)
	return v
}
