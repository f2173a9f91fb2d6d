package scripted

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Request is one call that a Pi made to the model.
type Request struct {
	Provider string
	Format   Format
	Model    string    // the model id, without the provider
	Member   string    // the team member who asks, or "" for any other Pi
	System   string    // every system message, joined
	Messages []Message // the conversation, without system messages
	Tools    []Tool
	Effort   string // the thinking level, such as "low", or "" for none
	Turn     int    // how many replies the conversation holds already
	Body     []byte // the JSON as it was sent, which differs by format

	Arrived time.Time
	Ended   time.Time // when the last byte of the reply left; zero until then
	Dropped bool      // Pi hung up before the end of the reply
}

// Message is one entry of the conversation. Pi sends steers and other custom messages with the role "user".
type Message struct {
	Role string // "user", "assistant" or "tool"
	Text string
	Tool string // for a result, the tool that gave it

	failed bool // the result is an error; known only to a sloppy model
}

// Tool is a tool that Pi offers to the model.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Who names the asker: a member, or Lead.
func (r Request) Who() string {
	if r.Member == "" {
		return Lead
	}
	return r.Member
}

// Last returns the newest message.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Unanswered returns the messages that follow the model's latest reply.
func (r Request) Unanswered() []Message {
	for i, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			return r.Messages[i+1:]
		}
	}
	return r.Messages
}

// Count returns how many prompts and tool results hold text.
func (r Request) Count(text string) int {
	n := 0
	for _, m := range r.Messages {
		if m.Role != "assistant" && strings.Contains(m.Text, text) {
			n++
		}
	}
	return n
}

// ToolNames returns the names of the offered tools, sorted.
func (r Request) ToolNames() []string {
	var names []string
	for _, t := range r.Tools {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	return names
}

func (r *Request) parse(path string) {
	protocols[r.Format].read(r, gjson.ParseBytes(r.Body), path)
	if _, rest, ok := strings.Cut(r.System, `You are the team member "`); ok {
		r.Member, _, _ = strings.Cut(rest, `"`)
	}
}

// add appends a message that is no tool's result.
func (r *Request) add(role, text string) {
	switch role {
	case "system", "developer":
		r.System += text + "\n"
		return
	case "assistant":
		r.Turn++
	}
	r.Messages = append(r.Messages, Message{Role: role, Text: text})
}

func (r *Request) addResult(tool, text string) {
	text, failed := strings.CutPrefix(text, failedMark)
	r.Messages = append(r.Messages, Message{Role: "tool", Text: text, Tool: tool, failed: failed})
}

// addTools reads a list of tools, whose formats differ only in the key of the schema.
func (r *Request) addTools(tools gjson.Result, schemaKey string) {
	for _, t := range tools.Array() {
		r.Tools = append(r.Tools, Tool{t.Get("name").Str, t.Get("description").Str, json.RawMessage(t.Get(schemaKey).Raw)})
	}
}

// contentText reads a message's content, which is a string or a list of parts.
func contentText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, text := range content.Get("#.text").Array() {
		parts = append(parts, text.Str)
	}
	return strings.Join(parts, "\n")
}
