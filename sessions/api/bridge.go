package api

import (
	"encoding/json"

	"pimux/sessions"
	"pimux/teams"
)

// The calls of the bridge. sessions/pi/bridge/wire.ts has the same types.
//
// The bridge pulls: it reports Pi's state at each point where a message could enter the
// conversation, and the answer says what to do there. The server only ever sends "poke", which
// asks for a report, and "progress" for a waiting tool.
var (
	BridgeBlocked = define[Blocked, None](Command{Name: "bridge.blocked", Who: Bridge})
	BridgeJoin    = define[Join, Setup](Command{Name: "bridge.join", Who: Bridge})
	BridgeSync    = define[Report, Orders](Command{Name: "bridge.sync", Who: Bridge})
	BridgeInput   = define[Input, InputVerdict](Command{Name: "bridge.input", Who: Bridge})
	BridgeTool    = define[ToolCall, ToolResult](Command{Name: "bridge.tool", Who: Bridge})
	BridgeAbort   = define[ToolCall, None](Command{Name: "bridge.abort", Who: Bridge})
	BridgeGuard   = define[Deed, Verdict](Command{Name: "bridge.guard", Who: Bridge})
	BridgeChild   = define[ChildReport, Verdict](Command{Name: "bridge.child", Who: Bridge})
	BridgeFleet   = define[None, None](Command{Name: "bridge.fleet", Who: Bridge})
)

// The tools of members.
var (
	Finish = define[FinishArgs, Reply](Command{
		Name: "finish", Who: Member, Tool: "team_finish",
		Summary: "End your task. Call it last, and on its own.",
	})
	Revise = define[ReviseArgs, Reply](Command{
		Name: "revise", Who: Member, Tool: "team_request_revision",
		Summary: "Send finished work that you depend on back for a material defect. Your task runs again afterwards.",
		Offer:   func(m teams.Member) bool { return m.CanRequestRevisions },
	})
	Memory = define[MemoryArgs, Reply](Command{
		Name: "memory", Who: Member, Tool: "team_memory",
		Summary: "Read the team's project memory, or add a note: a lasting decision or convention, never progress or secrets.",
		Offer:   func(m teams.Member) bool { return m.Memory != "" },
	})
)

// FinishArgs are the arguments of Finish.
type FinishArgs struct {
	Summary string `json:"summary" is:"prose" jsonschema:"the outcome, in a sentence or two"`
	Handoff string `json:"handoff,omitempty" is:"prose" jsonschema:"what those after you need to know"`
	Status  string `json:"status,omitempty" enum:"done,blocked"`
}

// ReviseArgs are the arguments of Revise.
type ReviseArgs struct {
	Member   string `json:"member"`
	Feedback string `json:"feedback" is:"prose"`
}

// MemoryArgs are the arguments of Memory.
type MemoryArgs struct {
	Note string `json:"note,omitempty" is:"prose" jsonschema:"omit to read"`
	Kind string `json:"kind,omitempty" enum:"decision,interface,risk,handoff" jsonschema:"tells every member"`
}

// A Reply is the answer to a member's tool.
type Reply struct {
	Text string
	// Last ends the run without another model request.
	Last bool
}

// Blocked says that Pi shows a dialog before its session has started.
type Blocked struct {
	Token  string `json:"token"`
	Dialog string `json:"dialog" is:"prose"`
}

// Join introduces a Pi session. It comes again after /new, /resume, /fork and /reload.
type Join struct {
	// Token is what the server gave this Pi when it launched it. A guest has none.
	Token string `json:"token"`
	// Process names the Pi whichever conversation it has open. It is EnvParent in what the Pi starts.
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
	// Held is the latest Orders.Held that this Pi got from any server.
	Held []Claim `json:"held"`
}

// A Claim is a reservation as it was asked for.
type Claim struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Setup tells the bridge what to offer.
type Setup struct {
	Tools    []Tool  `json:"tools"`
	Commands []Slash `json:"commands"`
	// Pinned, if set, is why this Pi may not switch to another session.
	Pinned string `json:"pinned,omitempty"`
	// Replace says that Orders.Prompt stands instead of Pi's own.
	Replace bool `json:"replace,omitempty"`
	// DefaultTools says that the member names no tools, and so has the user's usual ones.
	DefaultTools bool `json:"default_tools,omitempty"`
	// Skills, if not nil, are the only skills that the model is told of.
	Skills []string `json:"skills,omitzero"`
	// Warning is for the person.
	Warning string `json:"warning,omitempty"`
}

// A Tool is what a model is told about a command.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  any    `json:"parameters"`
}

// A Slash is a slash command.
type Slash struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Moment is when a Report was made.
type Moment string

// The moments that matter to the server. At any other, the report only brings news.
const (
	AtReady     Moment = "ready"     // Pi has loaded everything
	AtStart     Moment = "start"     // a run is about to ask the model
	AtTurn      Moment = "turn"      // a reply and its tools are done
	AtSettled   Moment = "settled"   // the run is over
	AtCompacted Moment = "compacted" // the conversation has been summarised
)

// A Report is the state of a Pi.
type Report struct {
	At Moment `json:"at"`
	// Idle means that a message can start a run now: none is under way, and no compaction either.
	Idle bool `json:"idle"`
	// Running is true from the start of a run until it has settled.
	Running bool `json:"running"`
	// Received has the ids of the messages that entered the transcript since the last report.
	Received []string `json:"received"`
	// Typed says that a person's own prompt entered it.
	Typed bool `json:"typed"`
	// Spoke says that a person has submitted something. Unlike Typed, it is false for an extension's prompt.
	Spoke bool `json:"spoke"`
	// Charges are what the Pi has spent since the last report that was answered, in any conversation.
	Charges []sessions.Charge `json:"charges"`
	// Working, at AtTurn, says that the reply called tools.
	Working bool `json:"working"`
	// Ending is set at AtSettled.
	Ending sessions.Ending `json:"ending"`
	// Unstarted, at AtSettled, says that the run failed before it took its messages in.
	Unstarted bool `json:"unstarted"`
	// Skills, at AtReady, are the skills that Pi has found.
	Skills    []string       `json:"skills"`
	Usage     sessions.Usage `json:"usage"`
	Model     string         `json:"model"`
	Thinking  string         `json:"thinking"`
	SignedOut bool           `json:"signed_out"`
	Context   int            `json:"context"`
	Activity  string         `json:"activity" is:"prose"`
	Dialog    string         `json:"dialog" is:"prose"`
	// Deeds are the tool calls that have ended since the last report.
	Deeds []Deed `json:"deeds"`
	// Active is when the model last wrote, or a tool last started or ended, in Unix milliseconds.
	Active int64 `json:"active"`
	// Draft says that the person has unsent text in Pi's prompt.
	Draft bool `json:"draft"`
}

// A ChildReport comes from a Pi that an agent runs in its shell.
type ChildReport struct {
	// Parent is that agent's Join.Process.
	Parent string `json:"parent"`
	// Charges are what it has spent since its last report.
	Charges []sessions.Charge `json:"charges"`
}

// A Deed is a call of a tool that can change files: edit or write with a Path, bash with a Command.
type Deed struct {
	Path    string `json:"path"`
	Command string `json:"command" is:"prose"`
	Failed  bool   `json:"failed"`
}

// A Verdict answers a Deed that is about to be done, or a ChildReport before a request to the model.
type Verdict struct {
	// Block, if set, is why it must not be.
	Block string `json:"block,omitempty"`
}

// GuestKit is what the installed extension needs to make a plain Pi a guest.
type GuestKit struct {
	// Bridge is the path of the module to load.
	Bridge string `json:"bridge"`
	Socket string `json:"socket"`
	Setup  Setup  `json:"setup"`
}

// Orders answer a Report.
type Orders struct {
	// Messages are to be put into the conversation now, unless they are there already.
	Messages []Delivery `json:"messages"`
	Abort    bool       `json:"abort"`
	// Prompt is added to the system prompt from the next run on.
	Prompt string `json:"prompt,omitempty"`
	// Briefing follows the summary of a compaction in every request.
	Briefing string `json:"briefing,omitempty"`
	// FleetKeys says that ↓ and ← in the empty prompt go to the fleet.
	FleetKeys bool `json:"fleet_keys"`
	// Widget holds the lines to show under the prompt of a lead or a guest.
	Widget []string `json:"widget,omitempty"`
	// Held lists a guest's reservations. They last as long as its process, which a server may not.
	Held []Claim `json:"held,omitempty"`
	// Warm says that Pi may spend to keep the provider's cache warm.
	Warm bool `json:"warm"`
}

// A Delivery is a message as it enters a conversation.
type Delivery struct {
	ID   string               `json:"id"`
	Kind sessions.MessageKind `json:"kind"`
	From string               `json:"from"`
	Text string               `json:"text"`
	Wake bool                 `json:"wake"`
}

// Input is what a person has submitted in a Pi's prompt.
type Input struct {
	Text string `json:"text"`
	// FollowUp says that the text waits for the end of the run.
	FollowUp bool `json:"follow_up"`
}

// An InputVerdict answers Input.
type InputVerdict struct {
	// Handled means that pimux has taken the text, and Pi must not.
	Handled bool   `json:"handled"`
	Notice  string `json:"notice,omitempty"`
	// Messages go into the conversation before the text.
	Messages []Delivery `json:"messages"`
}

// A ToolCall is a model's call of one of the Setup's tools.
type ToolCall struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
	// Confirmed says that the person has agreed to the question of a CodeConfirm error.
	Confirmed bool `json:"confirmed"`
}

// A ToolResult answers a ToolCall.
type ToolResult struct {
	Text string `json:"text"`
	// IDs are the messages that Text delivers.
	IDs       []string `json:"ids"`
	Terminate bool     `json:"terminate"`
}

// Progress is the text of a waiting tool so far.
type Progress struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}
