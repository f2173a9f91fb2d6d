package api

import (
	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams"
)

// The commands that start work and act on it.
var (
	Run = define[RunArgs, Outcome](Command{
		Name: "run", Group: GroupTeams, Who: Anyone, Tool: "team:run",
		Summary: "Run a team's workflow or its own assignments on a goal", Guide: "run a team's workflow",
	})
	Start = define[StartArgs, Outcome](Command{
		Name: "start", Group: GroupTeams, Who: Anyone, Tool: "team_start",
		Summary: "Start a team session from a JSON request",
		Example: `echo '{"goal": "Add a cache", "assignments": [{"member": "implementer", "task": "Cache the lookups"}]}' | pimux start -`,
		Guide: "Start a new team session: each member is a Pi of its own, and tasks run in dependency order. " +
			"Waits for the result unless background, in which case the result comes as a message: do not poll. " +
			`team {action:"list"} names the teams and members.`,
	})
	Continue = define[ContinueArgs, Outcome](Command{
		Name: "continue", Group: GroupTeams, Who: Anyone, Tool: "team_continue",
		Summary: "Give new assignments to a session's members, who keep their conversations",
		Example: `echo '{"assignments": [{"member": "tester", "task": "Test the cache"}]}' | pimux continue 3fa9 -`,
	})
	Status = define[StatusArgs, Listing](Command{
		Name: "status", Group: GroupTeams, Who: Anyone, Tool: "team_status",
		Summary: "Show what each member does or waits for",
	})
	Result = define[ResultArgs, Outcome](Command{
		Name: "result", Group: GroupTeams, Who: Anyone, Tool: "team_result",
		Summary: "Show a session's summaries and handoffs",
	})
	Steer = define[SteerArgs, Receipt](Command{
		Name: "steer", Group: GroupTeams, Who: Anyone, Tool: "team_steer",
		Summary: "Send guidance to a member",
		Example: `pimux steer 3fa9 all "Keep the public API as it is"`,
	})
	Cancel = define[CancelArgs, view.Session](Command{
		Name: "cancel", Group: GroupTeams, Who: Anyone, Tool: "team:cancel",
		Summary: "Stop a session's work and its processes, or one member's", Guide: "stop the work",
		Confirm: "Cancel this session's work?",
	})
	Resume = define[SessionArgs, view.Session](Command{
		Name: "resume", Group: GroupTeams, Who: Anyone, Tool: "team:resume",
		Summary: "Go on with every task that did not finish", Guide: "go on after a stop",
	})
	Retry = define[RetryArgs, view.Session](Command{
		Name: "retry", Group: GroupTeams, Who: Anyone, Tool: "team:retry",
		Summary: "Run one failed task again, then what depends on it", Guide: "rerun a failed task",
	})
	Close = define[CloseArgs, Closing](Command{
		Name: "close", Group: GroupTeams, Who: Anyone, Tool: "team_close",
		Summary: "Park, archive or delete a session",
		Guide:   "Stop a session's processes. park keeps it reusable, archive makes it read only, delete asks the user first.",
		Confirm: "Close this session?",
	})
	Sessions = define[None, SessionTable](Command{
		Name: "sessions", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "List the project's sessions, live and past",
	})
	Open = define[SessionArgs, view.Session](Command{
		Name: "open", Group: GroupSessions, Who: Person,
		Summary: "Attach with the session's owner as the lead",
	})
	Adopt = define[SessionArgs, view.Session](Command{
		Name: "adopt", Group: GroupSessions, Who: Person,
		Summary: "Hand a session over to the live lead",
	})
)

// SessionArgs names a session by its id or a unique prefix of it.
type SessionArgs struct {
	Session string `json:"session_id" cli:"ID"`
}

// RunArgs are the arguments of Run.
type RunArgs struct {
	Goal     string   `json:"goal" cli:"GOAL...,stdin" is:"prose"`
	Team     string   `json:"team,omitempty" cli:"--team" jsonschema:"the team to run (default development)"`
	Workflow string   `json:"workflow,omitempty" cli:"--workflow" jsonschema:"the workflow (default: the team's own)"`
	Single   bool     `json:"single,omitempty" cli:"--single" jsonschema:"have one agent do all the steps"`
	Args     JSONText `json:"args,omitempty" cli:"--args" is:"prose" tool:"option" jsonschema:"JSON for a script's ctx.args()"`
	Limit    Duration `json:"limit,omitempty" cli:"--limit" tool:"option" jsonschema:"a script's time limit (default 30m)"`
	Launching
}

// StartArgs are the arguments of Start.
type StartArgs struct {
	StartRequest `cli:"FILE,json"`
}

// A StartRequest describes a new session.
type StartRequest struct {
	Team          string             `json:"team,omitempty" jsonschema:"default development"`
	Goal          string             `json:"goal" is:"prose" jsonschema:"what every member must know"`
	Assignments   []teams.Assignment `json:"assignments,omitempty" jsonschema:"default: the team's own"`
	Background    bool               `json:"background,omitempty"`
	Save          *bool              `json:"save,omitempty" jsonschema:"false writes nothing to disk"`
	Ephemeral     bool               `json:"ephemeral,omitempty" jsonschema:"saved, but not reusable"`
	WorkspaceMode string             `json:"workspaceMode,omitempty" enum:"single,worktree"`
	Options
}

// ContinueArgs are the arguments of Continue.
type ContinueArgs struct {
	SessionArgs
	ContinueRequest `cli:"FILE,json"`
}

// A ContinueRequest adds tasks to a session.
type ContinueRequest struct {
	Goal        string             `json:"goal,omitempty" is:"prose" jsonschema:"replaces the session's goal"`
	Assignments []teams.Assignment `json:"assignments"`
	Background  bool               `json:"background,omitempty"`
}

// StatusArgs are the arguments of Status.
type StatusArgs struct {
	Session string `json:"session_id,omitempty" cli:"[ID]"`
}

// ResultArgs are the arguments of Result.
type ResultArgs struct {
	SessionArgs
	Wait    bool     `json:"wait,omitempty" cli:"--wait" jsonschema:"wait until the session ends"`
	Timeout Duration `json:"timeout,omitempty" cli:"--timeout" jsonschema:"longest wait, such as 30s"`
}

// SteerArgs are the arguments of Steer.
type SteerArgs struct {
	SessionArgs
	// Member is a member's name, or "all".
	Member    string `json:"member" cli:"MEMBER"`
	Message   string `json:"message" cli:"TEXT...,stdin" is:"prose"`
	Later     bool   `json:"later,omitempty" cli:"--later" tool:"-" jsonschema:"send it when the member would otherwise finish"`
	Interrupt bool   `json:"interrupt,omitempty" cli:"--interrupt" tool:"-" jsonschema:"stop what the member is doing first"`
	Wait      bool   `json:"wait,omitempty" cli:"--wait" tool:"-" jsonschema:"return only once the message is delivered"`
}

// CancelArgs are the arguments of Cancel.
type CancelArgs struct {
	SessionArgs
	Member string `json:"member,omitempty" cli:"[MEMBER]"`
}

// RetryArgs are the arguments of Retry.
type RetryArgs struct {
	SessionArgs
	Task  string `json:"task,omitempty" cli:"[TASK]" jsonschema:"a task or a member; needed if several failed"`
	Model string `json:"model,omitempty" cli:"--model" jsonschema:"the member's model from now on"`
}

// The modes of Close.
const (
	ModePark    = "park"
	ModeArchive = "archive"
	ModeDelete  = "delete"
)

// CloseArgs are the arguments of Close.
type CloseArgs struct {
	SessionArgs
	Mode string `json:"mode,omitempty" cli:"--mode" enum:"park,archive,delete" jsonschema:"park (default), archive or delete"`
	// Yes is a person's confirmation. Without it, a delete fails with CodeConfirm.
	Yes bool `json:"yes,omitempty" cli:"--yes" tool:"-" jsonschema:"do not ask before a delete or a --force"`
	// Force is refused to agents.
	Force bool `json:"force,omitempty" cli:"--force" tool:"-" jsonschema:"also discard worktrees with unmerged or uncommitted work"`
	// UnlessRunning is for the server's own use.
	UnlessRunning bool `json:"-"`
}

// An Outcome is a session when a command that may wait for it returns.
type Outcome struct {
	view.Session
	// Note says why a wait ended while the session is still running.
	Note string `json:"note,omitempty"`
	// Warnings name what a new session's definitions ask for and do not get.
	Warnings []string `json:"warnings,omitempty"`
}

// A SessionTable is the result of Sessions, newest first.
type SessionTable []view.Session

// A Listing is the result of Status: the session asked for, or the current ones.
type Listing []view.Session

// A Receipt lists the messages that a command queued, each in its present state.
type Receipt struct {
	Messages []sessions.Message `json:"messages"`
	// Note says when the messages will arrive, if not at once.
	Note string `json:"note,omitempty"`
}

// A Closing is the result of Close.
type Closing struct {
	ID   string `json:"id"`
	Mode string `json:"mode"`
	Cleanup
}
