package scripted

import (
	"sync"
	"sync/atomic"
	"time"
)

// Script decides the reply to a request. Several Pis may call one script at the same time.
type Script func(Request) Reply

// Reply is what the model does with one request.
type Reply struct {
	Thinking string
	Text     string
	Calls    []ToolCall
	Usage    *Usage // nil means DefaultUsage

	Gate  *Gate         // nothing is sent until it opens
	Delay time.Duration // before the first byte, after the gate
	Pace  time.Duration // between words; zero sends each part whole

	End    Ending
	Status int               // an HTTP error to give instead of a reply
	Error  string            // the provider's words for that error, or for a Broken stream
	Body   string            // the whole body of the HTTP error, in place of the provider's
	Header map[string]string // more headers

	limit limit
	wait  time.Duration // of a rateLimit
	reset time.Time     // of a usageLimit
}

func (r Reply) usage() Usage {
	if r.Usage == nil {
		return DefaultUsage
	}
	return *r.Usage
}

// ToolCall asks Pi to run a tool. Args is anything that marshals to a JSON object.
type ToolCall struct {
	Name string
	Args any
}

// Args is the usual form of a tool call's arguments.
type Args = map[string]any

// Usage is the token count that a reply reports. Google has no cache writes, and reports them as input.
type Usage struct{ Input, Output, CacheRead, CacheWrite int }

// prompt is the input as the providers count it that include the cache in it.
func (u Usage) prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

// DefaultUsage comes to 1,100 tokens and $0.0045.
var DefaultUsage = Usage{Input: 1000, Output: 100}

// Say replies with plain text.
func Say(text string) Reply { return Reply{Text: text} }

// Call replies with one tool call.
func Call(tool string, args any) Reply { return Reply{}.Call(tool, args) }

// Bash runs a command with Pi's shell tool.
func Bash(command string) Reply { return Call("bash", Args{"command": command}) }

// Finish ends a member's task.
func Finish(summary string) Reply { return Call("team_finish", Args{"summary": summary}) }

// Hang never answers: it lasts until Pi hangs up.
func Hang() Reply { return Reply{Gate: NewGate()} }

// Call adds a tool call to the reply.
func (r Reply) Call(tool string, args any) Reply {
	r.Calls = append(r.Calls[:len(r.Calls):len(r.Calls)], ToolCall{tool, args})
	return r
}

// After holds the reply back until the gate opens.
func (r Reply) After(gate *Gate) Reply {
	r.Gate = gate
	return r
}

// Steps gives each request the next reply, and repeats the last one. A retry counts as a request.
func Steps(replies ...Reply) Script {
	var asked atomic.Int64
	return func(Request) Reply { return replies[min(int(asked.Add(1)), len(replies))-1] }
}

// Gate holds replies back, so that a test can act while a Pi is at work.
type Gate struct {
	open chan struct{}
	once sync.Once
}

// NewGate returns a closed gate.
func NewGate() *Gate { return &Gate{open: make(chan struct{})} }

// Open lets every waiting and later reply through.
func (g *Gate) Open() { g.once.Do(func() { close(g.open) }) }
