package api

import (
	"pimux/sessions"
	"pimux/sessions/view"
)

// The commands that show and manage what the server runs.
var (
	PaneNew = define[PaneNewArgs, Pane](Command{
		Name: "pane new", Group: GroupSetup, Who: Anyone,
		Summary: "Run any command in a pane; without one, your shell",
		Example: `pimux pane new -- tail -f build.log`,
	})
	PaneStop = define[PaneArgs, None](Command{
		Name: "pane stop", Group: GroupSetup, Who: Person,
		Summary: "End a pane's program; a member's task is cancelled",
		Example: `pimux pane stop 3fa9/tester`,
		Confirm: "Stop this pane?",
	})
	ServerStatus = define[None, ServerInfo](Command{
		Name: "server status", Group: GroupSetup, Who: Anyone,
		Summary: "Show the project's server, if it is running",
	})
	ServerStop = define[None, None](Command{
		Name: "server stop", Group: GroupSetup, Who: Person,
		Summary: "End every pane and the server; open tasks can be resumed",
		Confirm: "Stop the server and every pane?",
	})

	// StartLead starts the lead unless it is running. It also restarts one that has exited.
	StartLead = define[LeadArgs, Pane](Command{Name: "lead", Who: Person, Summary: "Start the lead"})
	// Watch blocks until the fleet's version is past After, so a slow client only skips states.
	Watch = define[WatchArgs, Fleet](Command{Name: "watch", Who: Anyone, Summary: "Wait for the next state of the fleet"})
	// Seen clears a member's Unseen mark.
	Seen = define[MemberArgs, None](Command{Name: "seen", Who: Person, Summary: "Mark a member as looked at"})
	// Revive starts a retired member's Pi again from its transcript. It spends nothing.
	Revive = define[MemberArgs, None](Command{Name: "revive", Who: Person, Summary: "Bring a retired member's Pi back"})
)

// LeadPane is the id of the lead's pane.
const LeadPane = "lead"

// A Fleet is everything that the sidebar shows.
type Fleet struct {
	Version uint64 `json:"version"`
	// Panes has the lead first, if there is one, then the panes of `pane new`.
	Panes []Pane `json:"panes"`
	// Guests are the plain Pis in other terminals that have joined. They have a name and no pane.
	Guests []Pane `json:"guests"`
	// Sessions are those that run and those that the lead owns or a person has opened, oldest first.
	Sessions []view.Session `json:"sessions"`
	// Needs are the leads and the schedules that have paused. Such a lead also has a Dialog.
	Needs []Need `json:"needs,omitempty"`
	// Cue is the latest request to the UI. A client acts when Seq rises while it is attached.
	Cue Cue `json:"cue"`
}

// A Pane is a pane that belongs to no team session.
type Pane struct {
	view.Presence
	// Name is "lead" or the command.
	Name string `json:"name"`
	// Exit says how the program ended, such as "exited with code 1". It is empty while it runs.
	Exit string `json:"exit,omitempty"`

	// The rest is for the lead and the guests.

	// Owner is the id of the Pi session, as sessions name their owner.
	Owner string         `json:"owner,omitempty"`
	Model string         `json:"model,omitempty"`
	Usage sessions.Usage `json:"usage,omitzero"`
	// Transcript is the path of the conversation.
	Transcript string `json:"transcript,omitempty"`
	// Dialog is what the Pi waits for the person for: the title of a dialog, or why it is paused.
	Dialog string `json:"dialog,omitempty"`
	// SignedOut is true when Pi has no model that it can use.
	SignedOut bool `json:"signed_out,omitempty"`
}

// A Cue asks the UI to show something.
type Cue struct {
	Seq  uint64  `json:"seq"`
	Show CueKind `json:"show"`
	// Target is a pane's id for CuePane, and a session's id or empty for CueSessions and CueStats.
	Target string `json:"target,omitempty"`
	// Missed marks a cue that came with no client attached. It is for the first that attaches.
	Missed bool `json:"missed,omitempty"`
}

// CueKind is what a cue asks for.
type CueKind string

// CuePane is for every client. The others follow from keys typed into the lead, and are only for
// the client that typed them.
const (
	CuePane     CueKind = "pane"     // `pane new`, `open`
	CueFleet    CueKind = "fleet"    // ↓ or ← in the lead's empty prompt
	CueSessions CueKind = "sessions" // /teams
	CueStats    CueKind = "stats"    // /team-stats
)

// WatchArgs are the arguments of Watch. An After of zero returns at once.
type WatchArgs struct {
	After uint64 `json:"after"`
}

// LeadArgs are the arguments of StartLead.
type LeadArgs struct {
	// Args are passed to Pi.
	Args []string `json:"args,omitempty" is:"argv"`
}

// PaneNewArgs are the arguments of PaneNew.
type PaneNewArgs struct {
	Command []string `json:"command,omitempty" cli:"[CMD...]" is:"argv"`
	Hidden  bool     `json:"hidden,omitempty" cli:"--hidden" jsonschema:"do not show and focus the pane"`
}

// PaneArgs names a pane.
type PaneArgs struct {
	Pane string `json:"pane" cli:"PANE"`
}

// MemberArgs names a member of a session.
type MemberArgs struct {
	SessionArgs
	Member string `json:"member" cli:"MEMBER"`
}

// ServerInfo describes a running server.
type ServerInfo struct {
	PID      int    `json:"pid"`
	Root     string `json:"root"`
	Socket   string `json:"socket"`
	Log      string `json:"log"`
	Panes    int    `json:"panes"`
	Clients  int    `json:"clients"`
	Sessions int    `json:"sessions"`
	// Goroutines and HeapBytes, which is as of the last garbage collection, show a leak.
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heap_bytes"`
}
