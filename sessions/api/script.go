package api

import "encoding/json"

// The calls of a script's runner. sessions/pi/bridge/script-context.ts makes them.
var (
	ScriptLoad    = define[ScriptCall, ScriptSetup](Command{Name: "bridge.script.load", Who: Bridge})
	ScriptAgent   = define[ScriptCall, AgentResult](Command{Name: "bridge.script.agent", Who: Bridge})
	ScriptNote    = define[ScriptCall, None](Command{Name: "bridge.script.note", Who: Bridge})
	ScriptMail    = define[ScriptCall, string](Command{Name: "bridge.script.mail", Who: Bridge})
	ScriptReplies = define[ScriptCall, []ScriptReply](Command{Name: "bridge.script.replies", Who: Bridge})
	ScriptEnd     = define[ScriptCall, None](Command{Name: "bridge.script.end", Who: Bridge})
)

// A ScriptCall holds the arguments of any of those calls.
type ScriptCall struct {
	Token string `json:"token"`
	// Agent is for ScriptAgent. Nth counts the same calls before it, or the messages before it.
	Agent AgentOptions `json:"agent,omitzero"`
	Nth   int          `json:"nth,omitempty"`
	// Text is a line of the log, a phase's title if Phase, a message for To, or the script's result.
	Text  string `json:"text,omitempty" is:"prose"`
	Phase bool   `json:"phase,omitempty"`
	To    string `json:"to,omitempty"`
	// IDs are the messages whose replies to wait for, for at most Millis.
	IDs    []string `json:"ids,omitempty"`
	Millis int64    `json:"millis,omitempty"`
	// Error, for ScriptEnd, is what the script threw.
	Error string `json:"error,omitempty" is:"prose"`
}

// ScriptSetup is what a script starts with.
type ScriptSetup struct {
	Path  string          `json:"path"`
	Dir   string          `json:"dir"`
	RunID string          `json:"run_id"`
	Goal  string          `json:"goal"`
	Args  json.RawMessage `json:"args,omitempty"`
	// Tokens is the budget, or zero.
	Tokens int64 `json:"tokens"`
	// Trusted, for a project's script, has the content of each file that may be loaded.
	Trusted map[string]string `json:"trusted,omitempty"`
	// Packages has the SHA-256 of each file in a package that such a script may load.
	Packages map[string]string `json:"packages,omitempty"`
}

// AgentOptions are those of ctx.agent.
type AgentOptions struct {
	Prompt       string          `json:"prompt" is:"prose"`
	Role         string          `json:"role,omitempty"`
	Agent        string          `json:"agent,omitempty"`
	Description  string          `json:"description,omitempty" is:"prose"`
	Model        string          `json:"model,omitempty"`
	Skill        []string        `json:"skill,omitempty"`
	MaxTurns     int             `json:"maxTurns,omitempty"`
	GraceTurns   int             `json:"graceTurns,omitempty"`
	Inputs       []string        `json:"inputs,omitempty"`
	DisableTools bool            `json:"disableTools,omitempty"`
	SystemPrompt string          `json:"systemPrompt,omitempty" is:"prose"`
	Schema       json.RawMessage `json:"schema,omitempty"`
	Worktree     bool            `json:"worktree,omitempty"`
	// Review asks for a verdict.
	Review bool `json:"review,omitempty"`
}

// An AgentResult is what ctx.agent resolves to.
type AgentResult struct {
	OK           bool            `json:"ok"`
	Text         string          `json:"text"`
	Structured   json.RawMessage `json:"structured,omitempty"`
	Usage        AgentUsage      `json:"usage"`
	ArtifactPath string          `json:"artifactPath,omitempty"`
	Error        string          `json:"error,omitempty"`
	DurationMs   int64           `json:"durationMs"`
	// Verdict answers AgentOptions.Review, unless it cannot be read.
	Verdict string `json:"verdict,omitempty"`
}

// AgentUsage is what one call consumed.
type AgentUsage struct {
	Input  int64   `json:"input"`
	Output int64   `json:"output"`
	Cost   float64 `json:"cost"`
	Turns  int     `json:"turns"`
}

// A ScriptReply answers one of the script's messages.
type ScriptReply struct {
	ID      string `json:"id"`
	ReplyTo string `json:"replyTo"`
	From    string `json:"from"`
	Body    string `json:"body"`
}
