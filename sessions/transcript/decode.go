package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pimux/panes/vt"
)

// ownType is the customType of the messages that pimux delivers.
const ownType = "pimux"

// decode turns an entry into blocks. They share no memory with it.
func decode(entry gjson.Result, offset int64) []Block {
	var blocks []Block
	switch kind := field(entry, "type"); kind {
	case "session":
	case "message":
		blocks = decodeMessage(entry.Get("message"))
	default:
		blocks = []Block{decodeOther(kind, entry)}
	}
	at, _ := time.Parse(time.RFC3339, entry.Get("timestamp").Str) // a block can do without its time
	for i := range blocks {
		blocks[i].Offset, blocks[i].Time = offset, at
		blocks[i].Title = strings.Join(strings.Fields(blocks[i].Title), " ")
	}
	return blocks
}

// decodeOther takes the entry types and message roles that make one block. Some come as both.
func decodeOther(kind string, v gjson.Result) Block {
	switch kind {
	case "user":
		return Block{Kind: Prompt, Title: "user", Text: content(v)}
	case "custom_message":
		return decodeCustom(v)
	case "compaction", "compactionSummary":
		title := fmt.Sprintf("compacted from %d tokens", v.Get("tokensBefore").Int())
		return Block{Kind: Summary, Title: title, Text: field(v, "summary")}
	case "branch_summary", "branchSummary":
		return Block{Kind: Summary, Title: "summary of another branch", Text: field(v, "summary")}
	case "model_change":
		return Block{Kind: Note, Title: "model", Subject: modelName(v, "modelId")}
	case "thinking_level_change":
		return Block{Kind: Note, Title: "thinking level", Subject: field(v, "thinkingLevel")}
	case "label":
		return Block{Kind: Note, Title: "label", Subject: cmp.Or(field(v, "label"), "removed")}
	case "session_info":
		return Block{Kind: Note, Title: "session name", Subject: field(v, "name")}
	case "usage":
		u := usageOf(v.Get("usage"))
		subject := fmt.Sprintf("%s, %d tokens, $%.4f", field(v, "kind"), u.Tokens, u.Cost)
		return Block{Kind: Note, Title: "usage", Subject: subject, Hidden: true}
	case "context_edit":
		return Block{Kind: Note, Title: "context edit", Subject: field(v, "targetId"), Text: content(v.Get("replacement")), Hidden: true}
	case "custom":
		return Block{Kind: Note, Title: "extension data", Subject: field(v, "customType"), Text: readable(v.Get("data")), Hidden: true}
	case "system":
		parts := []string{content(v)}
		for _, section := range v.Get("sections").ForEach {
			parts = append(parts, vt.Plain(section.Str))
		}
		return Block{Kind: Note, Title: "system prompt", Text: strings.TrimSpace(strings.Join(parts, "\n\n")), Hidden: true}
	}
	text := cmp.Or(content(v), fieldsExcept(v, "type", "role", "id", "parentId", "timestamp"))
	return Block{Kind: Note, Title: "unknown entry", Subject: kind, Text: text}
}

func decodeMessage(m gjson.Result) []Block {
	switch role := field(m, "role"); role {
	case "assistant":
		return decodeReply(m)
	case "toolResult":
		return []Block{{
			Kind: Tool, Title: cmp.Or(field(m, "toolName"), "tool"), Output: content(m), Diff: field(m, "details.diff"),
			Failed: m.Get("isError").Bool(), call: field(m, "toolCallId"),
		}}
	case "bashExecution":
		b := Block{Kind: Tool, Title: "shell", Subject: field(m, "command"), Output: field(m, "output")}
		if m.Get("cancelled").Bool() {
			b.Failed, b.Output = true, b.Output+"\n(cancelled)"
		} else if code := m.Get("exitCode").Int(); code != 0 {
			b.Failed, b.Output = true, fmt.Sprintf("%s\n(exit code %d)", b.Output, code)
		}
		return []Block{b}
	case "custom", "hookMessage":
		return []Block{decodeCustom(m)}
	default:
		return []Block{decodeOther(role, m)}
	}
}

func decodeCustom(m gjson.Result) Block {
	b := Block{Kind: Notice, Title: cmp.Or(field(m, "customType"), "extension"), Text: content(m)}
	if b.Title != ownType {
		b.Hidden = !m.Get("display").Bool()
		return b
	}
	kind, from := cmp.Or(field(m, "details.kind"), "notice"), field(m, "details.from")
	b.Title = kind + " from " + cmp.Or(from, ownType)
	switch kind {
	case "task":
		b.Kind, b.Title = Task, kind
	case "notice", "result":
	default:
		b.Kind = Steer
		// The title says what the message's first line says to the model.
		if first, rest, ok := strings.Cut(b.Text, ":\n\n"); ok && strings.HasPrefix(first, "Message from ") && !strings.Contains(first, "\n") {
			b.Text = rest
		}
	}
	return b
}

func decodeReply(m gjson.Result) []Block {
	var blocks []Block
	for _, part := range m.Get("content").Array() {
		switch part.Get("type").Str {
		case "thinking":
			if text := field(part, "thinking"); text != "" || part.Get("redacted").Bool() {
				blocks = append(blocks, Block{Kind: Thinking, Title: "thinking", Text: cmp.Or(text, "(redacted)")})
			}
		case "toolCall":
			blocks = append(blocks, decodeCall(part))
		default:
			if text := partText(part); text != "" {
				blocks = append(blocks, Block{Kind: Reply, Title: "assistant", Subject: field(m, "model"), Text: text})
			}
		}
	}
	switch reason := field(m, "stopReason"); reason {
	case "error", "aborted":
		blocks = append(blocks, Block{Kind: Error, Title: reason, Text: field(m, "errorMessage"), Failed: true})
	case "length":
		blocks = append(blocks, Block{Kind: Error, Title: "cut off at the output limit", Failed: true})
	}
	return blocks
}

func decodeCall(call gjson.Result) Block {
	b := Block{Kind: Tool, Title: cmp.Or(field(call, "name"), "tool"), Pending: true, call: field(call, "id")}
	args := call.Get("arguments")
	switch b.Title {
	case "team_finish":
		b.Kind, b.Title, b.Subject, b.Text = Handoff, "handoff", field(args, "summary"), field(args, "handoff")
		if field(args, "status") == "blocked" {
			b.Title, b.Failed = "blocked", true
		}
	case "write":
		b.Subject, b.Text = field(args, "path"), field(args, "content")
	case "edit":
		// The result brings a better diff, if there is a result. Older calls hold a single edit.
		var diff strings.Builder
		for _, edit := range append(args.Get("edits").Array(), args) {
			for _, side := range [][2]string{{"-", "oldText"}, {"+", "newText"}} {
				for l := range strings.Lines(field(edit, side[1])) {
					diff.WriteString(side[0] + strings.TrimSuffix(l, "\n") + "\n")
				}
			}
		}
		b.Subject, b.Diff = field(args, "path"), strings.TrimSuffix(diff.String(), "\n")
	default:
		b.Subject, b.Text = arguments(args)
	}
	return b
}

// arguments returns a call's main argument, and the others a line each.
func arguments(args gjson.Result) (subject, rest string) {
	for _, name := range []string{"command", "pattern", "path", "query", "url", "question", "goal", "action", "to", "member"} {
		if subject = field(args, name); subject != "" {
			return subject, fieldsExcept(args, name)
		}
	}
	return "", fieldsExcept(args)
}

func fieldsExcept(object gjson.Result, except ...string) string {
	var lines []string
	for name, value := range object.ForEach {
		if !slices.Contains(except, name.Str) {
			lines = append(lines, vt.Plain(name.Str)+": "+readable(value))
		}
	}
	return strings.Join(lines, "\n")
}

// readable is a value with the strings in it unescaped. Its nesting is bounded.
func readable(value gjson.Result) string {
	const deepest = 8
	var walk func(v gjson.Result, depth int) string
	walk = func(v gjson.Result, depth int) string {
		if v.Type != gjson.JSON || depth == deepest {
			return v.String()
		}
		var parts []string
		for name, child := range v.ForEach {
			part := walk(child, depth+1)
			if v.IsObject() {
				part = name.Str + ": " + part
			}
			parts = append(parts, part)
		}
		return v.Raw[:1] + strings.Join(parts, ", ") + v.Raw[len(v.Raw)-1:]
	}
	return vt.Plain(walk(value, 0))
}

// content is a message's content, which is a string or a list of texts and images.
func content(m gjson.Result) string {
	var parts []string
	for _, part := range m.Get("content").Array() {
		if text := partText(part); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

func partText(part gjson.Result) string {
	switch {
	case part.Type == gjson.String:
		return clean(part.Str)
	case part.Get("type").Str == "image":
		return fmt.Sprintf("[image %s, %d KB]", field(part, "mimeType"), (len(part.Get("data").Raw)*3/4+1023)>>10)
	}
	return field(part, "text")
}

func modelName(v gjson.Result, key string) string { return field(v, "provider") + "/" + field(v, key) }

func field(v gjson.Result, path string) string { return clean(v.Get(path).String()) }

func clean(text string) string { return strings.TrimRight(vt.Plain(text), " \t\n") }
