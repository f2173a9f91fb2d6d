package transcript

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pimux/panes/vt"
)

// ownType is the customType of the messages that pimux delivers.
const ownType = "pimux"

// maxBlocks is the most that one reply gives.
const maxBlocks = 10_000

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
		texts := []string{content(v)}
		for _, section := range v.Get("sections").ForEach {
			texts = append(texts, vt.Plain(section.Str))
		}
		return Block{Kind: Note, Title: "system prompt", Text: strings.TrimSpace(strings.Join(texts, "\n\n")), Hidden: true}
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
			b.Failed = true
			b.Output += "\n(cancelled)"
		} else if code := m.Get("exitCode").Int(); code != 0 {
			b.Failed = true
			b.Output = fmt.Sprintf("%s\n(exit code %d)", b.Output, code)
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
	kind := cmp.Or(field(m, "details.kind"), "notice")
	from := field(m, "details.from")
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
	model := field(m, "model")
	for _, part := range parts(m.Get("content")) {
		if len(blocks) == maxBlocks {
			blocks = append(blocks, Block{Kind: Error, Title: "the rest of this reply is left out: it has over 10,000 parts", Failed: true})
			break
		}
		switch part.Get("type").Str {
		case "thinking":
			if text := field(part, "thinking"); text != "" || part.Get("redacted").Bool() {
				blocks = append(blocks, Block{Kind: Thinking, Title: "thinking", Text: cmp.Or(text, "(redacted)")})
			}
		case "toolCall":
			blocks = append(blocks, decodeCall(part))
		default:
			if text := partText(part); text != "" {
				blocks = append(blocks, Block{Kind: Reply, Title: "assistant", Subject: model, Text: text})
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
		b.Kind = Handoff
		b.Title = "handoff"
		b.Subject = field(args, "summary")
		b.Text = field(args, "handoff")
		if field(args, "status") == "blocked" {
			b.Title, b.Failed = "blocked", true
		}
	case "write":
		b.Subject = field(args, "path")
		b.Text = field(args, "content")
	case "edit":
		// The result brings a better diff, if there is a result. Older calls hold a single edit.
		var diff strings.Builder
		add := func(_, edit gjson.Result) bool {
			for _, side := range [][2]string{{"-", "oldText"}, {"+", "newText"}} {
				for l := range strings.Lines(field(edit, side[1])) {
					diff.WriteString(side[0] + strings.TrimSuffix(l, "\n") + "\n")
				}
			}
			return true
		}
		parts(args.Get("edits"))(add)
		add(gjson.Result{}, args)
		b.Subject = field(args, "path")
		b.Diff = strings.TrimSuffix(diff.String(), "\n")
	default:
		b.Subject, b.Text = arguments(args)
	}
	return b
}

// arguments returns a call's main argument, and the others a line each.
func arguments(args gjson.Result) (subject, rest string) {
	for _, name := range []string{"command", "pattern", "path", "query", "url", "question", "goal", "action", "to", "member"} {
		subject = field(args, name)
		if subject != "" {
			return subject, fieldsExcept(args, name)
		}
	}
	return "", fieldsExcept(args)
}
