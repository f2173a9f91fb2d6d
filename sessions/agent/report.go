package agent

import "pimux/sessions"

// This file holds what a bridge says about its Pi.

// Join introduces a Pi session. It comes again after /new, /resume, /fork and /reload.
type Join struct {
	// Token is what the server gave this Pi when it launched it. A guest has none.
	Token string `json:"token"`
	// Process names the Pi whichever conversation it has open. It is PIMUX_PARENT in what the Pi starts.
	Process string `json:"process"`
	Session string `json:"session"`
	File    string `json:"file"`
	Dir     string `json:"dir"`
	PID     int    `json:"pid"`
	Trusted bool   `json:"trusted"`
	// Asked says that the project had something to trust, so Trusted is the user's answer.
	Asked bool `json:"asked"`
	// Unread is a settings file that Pi started without, because another Pi held its lock.
	Unread string `json:"unread"`
	// Args are the arguments that the user started a guest with.
	Args []string `json:"args,omitempty"`
	// Held are the reservations that this Pi was last told of, by any server.
	Held []Claim `json:"held"`
}

// A Claim is a reservation as it was asked for.
type Claim struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Moment is when a Report was made.
type Moment string

// The moments that matter. At any other, the report only brings news.
const (
	AtReady     Moment = "ready"     // Pi has loaded everything
	AtStart     Moment = "start"     // a run is about to ask the model
	AtTurn      Moment = "turn"      // a reply and its tools are done
	AtFailed    Moment = "failed"    // a request has failed, and Pi may be about to retry it
	AtSettled   Moment = "settled"   // the run is over
	AtCompacted Moment = "compacted" // the conversation has been summarised
)

// A Condition is the part of a Report that holds until the next.
type Condition struct {
	// Idle means that a message can start a run now: none is under way, and no compaction either.
	Idle bool `json:"idle"`
	// Running is true from the start of a run until it has settled.
	Running   bool           `json:"running"`
	Usage     sessions.Usage `json:"usage"`
	Model     string         `json:"model"`
	Thinking  string         `json:"thinking"`
	SignedOut bool           `json:"signed_out"`
	// Context is the share of the context window in use, in percent.
	Context  int    `json:"context"`
	Activity string `json:"activity" is:"prose"`
	Dialog   string `json:"dialog" is:"prose"`
	// Background is the command of a process that an extension's tool has left running.
	Background string `json:"background,omitempty" is:"prose"`
	// Window is the size of the context window in tokens, or zero without a model.
	Window int `json:"window"`
	// Draft says that the person has unsent text in Pi's prompt.
	Draft bool `json:"draft"`
}

// A Report is the state of a Pi, and what has happened in it since the last report.
type Report struct {
	// Seq rises with each report since the Join, so that one that comes twice counts once.
	Seq int    `json:"seq"`
	At  Moment `json:"at"`
	Condition
	// Received has the ids of the messages that have entered the transcript.
	Received []string `json:"received"`
	// Typed says that a prompt has entered it. Spoke says that a person has submitted something, which
	// an extension's prompt is not.
	Typed bool `json:"typed"`
	Spoke bool `json:"spoke"`
	// Answered says that the model has replied since the last report.
	Answered bool `json:"answered"`
	// Charges are what the Pi has spent since the last report that was answered, in any conversation.
	Charges []sessions.Charge `json:"charges"`
	// Actions are the tool calls that have ended.
	Actions []Action `json:"actions"`
	// Active is when the model last wrote, or a tool last started or ended, in Unix milliseconds.
	Active int64 `json:"active"`

	// Tools names all that Pi has. It comes once, in the first run in which no MCP server is still connecting.
	Tools []string `json:"tools,omitempty"`
	// Skills, at AtReady, are the skills that Pi has found.
	Skills []string `json:"skills,omitempty"`
	// Working, at AtTurn, says that the reply called tools.
	Working bool `json:"working,omitempty"`
	// Ending is set at AtFailed and at AtSettled, where Unstarted says that the run failed before it took its messages in.
	Ending    sessions.Ending `json:"ending,omitzero"`
	Unstarted bool            `json:"unstarted,omitempty"`
}

// An Action is a call of a tool that can change files: edit or write with a Path, bash with a Command.
type Action struct {
	Path    string `json:"path,omitempty"`
	Command string `json:"command,omitempty" is:"prose"`
	Failed  bool   `json:"failed,omitempty"`
}
