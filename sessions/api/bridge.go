package api

import (
	"encoding/json"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/teams"
)

// The calls of the bridge. `make reference` writes their types into sessions/pi/bridge/wire.ts.
//
// The bridge pulls: it reports Pi's state at each point where a message could enter the
// conversation, and the answer says what to do there. The server only ever sends "poke", which
// asks for a report, and "progress" for a waiting tool.
var (
	BridgeBlocked = define[Blocked, None](Command{Name: "bridge.blocked", Who: Bridge})
	BridgeJoin    = define[agent.Join, Setup](Command{Name: "bridge.join", Who: Bridge})
	BridgeSync    = define[agent.Report, Orders](Command{Name: "bridge.sync", Who: Bridge})
	BridgeInput   = define[Input, InputVerdict](Command{Name: "bridge.input", Who: Bridge})
	BridgeTool    = define[ToolCall, ToolResult](Command{Name: "bridge.tool", Who: Bridge})
	BridgeAbort   = define[ToolCall, None](Command{Name: "bridge.abort", Who: Bridge})
	BridgeGuard   = define[agent.Action, Verdict](Command{Name: "bridge.guard", Who: Bridge})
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
		Summary: "Send finished work that you depend on back for a material defect. Make all such requests in one reply: your task then stops, and runs again afterwards.",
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
	Status  string `json:"status,omitempty" enum:"done,blocked" jsonschema:"blocked fails the task"`
	Verdict string `json:"verdict,omitempty" enum:"ship,needs_work,major_rethink,achieved,not_achieved" jsonschema:"only if your task asks for one"`
}

// ReviseArgs are the arguments of Revise.
type ReviseArgs struct {
	Member   string `json:"member"`
	Feedback string `json:"feedback" is:"prose"`
}

// MemoryArgs are the arguments of Memory.
type MemoryArgs struct {
	Note string `json:"note,omitempty" is:"prose" jsonschema:"omit to read"`
	Kind string `json:"kind,omitempty" enum:"decision,interface,risk,handoff" jsonschema:"with a kind, every member gets the note"`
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

// A ChildReport comes from a Pi that an agent runs in its shell.
type ChildReport struct {
	// Parent is that agent's Join.Process.
	Parent string `json:"parent"`
	// Charges are what it has spent since its last report.
	Charges []sessions.Charge `json:"charges"`
}

// A Verdict answers an action that is about to be taken, or a ChildReport before a request to the model.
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
	Held []agent.Claim `json:"held,omitempty"`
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
	// Said has the latest prompts of the person in this conversation, oldest first.
	Said []string `json:"said,omitempty" is:"prose"`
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
