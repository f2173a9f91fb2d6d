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
	Model    string    // the model id, without the provider
	Member   string    // the team member who asks, or "" for any other Pi
	System   string    // every system message, joined
	Messages []Message // the conversation, without system messages
	Tools    []Tool
	Turn     int    // how many replies the conversation holds already
	Body     []byte // the JSON as it was sent

	Arrived time.Time
	Ended   time.Time // when the last byte of the reply left; zero until then
	Dropped bool      // Pi hung up before the end of the reply
}

// Message is one entry of the conversation. Pi sends steers and other custom messages with the role "user".
type Message struct {
	Role string // "user", "assistant" or "tool"
	Text string
	Tool string // for a result, the tool that gave it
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

func parseRequest(body []byte, arrived time.Time) Request {
	doc := gjson.ParseBytes(body)
	r := Request{Model: doc.Get("model").Str, Body: body, Arrived: arrived}
	called := map[string]string{}
	for _, m := range doc.Get("messages").Array() {
		role, text := m.Get("role").Str, contentText(m.Get("content"))
		switch role {
		case "system", "developer":
			r.System += text + "\n"
			continue
		case "assistant":
			r.Turn++
			for _, call := range m.Get("tool_calls").Array() {
				called[call.Get("id").Str] = call.Get("function.name").Str
			}
		}
		r.Messages = append(r.Messages, Message{Role: role, Text: text, Tool: called[m.Get("tool_call_id").Str]})
	}
	for _, t := range doc.Get("tools.#.function").Array() {
		r.Tools = append(r.Tools, Tool{t.Get("name").Str, t.Get("description").Str, json.RawMessage(t.Get("parameters").Raw)})
	}
	if _, rest, ok := strings.Cut(r.System, `You are the team member "`); ok {
		r.Member, _, _ = strings.Cut(rest, `"`)
	}
	return r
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
