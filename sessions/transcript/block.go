package transcript

import (
	"cmp"
	"io"
	"time"
)

// Kind says what a block is.
type Kind string

// The kinds of block.
const (
	Prompt   Kind = "prompt"   // from the person
	Task     Kind = "task"     // from pimux, with the handoffs that the member received
	Steer    Kind = "steer"    // from the person, the lead or another member, through pimux
	Notice   Kind = "notice"   // from pimux itself or from another extension
	Reply    Kind = "reply"    // the model's text
	Thinking Kind = "thinking" // the model's reasoning
	Tool     Kind = "tool"     // a call with its result, or a shell command that the person ran
	Handoff  Kind = "handoff"  // a member's team_finish
	Summary  Kind = "summary"  // of a compaction or of a branch that was left
	Note     Kind = "note"     // a change of model, a label, and other bookkeeping
	Error    Kind = "error"    // a reply that failed or was cut short
	Damaged  Kind = "damaged"  // lines that are not entries
)

// A Block is one part of a conversation as people read it. Its strings are valid UTF-8 and hold no
// escape sequence, and no control character other than newline and tab.
type Block struct {
	Kind Kind `json:"kind"`
	// Offset is where the block's entry starts in the file.
	Offset int64     `json:"offset"`
	Time   time.Time `json:"time,omitzero"`
	// Title says who speaks or what happened. For a Tool it is the tool's name.
	Title string `json:"title"`
	// Subject is the gist: a tool's command or path, a handoff's summary, a reply's model.
	Subject string `json:"subject,omitempty"`
	// Text is the body. For a Tool it is the content written, or the other arguments.
	Text string `json:"text,omitempty"`
	// Diff is an edit, with lines that start with "+", "-" or a space.
	Diff   string `json:"diff,omitempty"`
	Output string `json:"output,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Pending marks a call that has no result.
	Pending bool `json:"pending,omitempty"`
	// Hidden marks what Pi does not show, such as the system prompt.
	Hidden bool `json:"hidden,omitempty"`

	call string
}

// answer puts a result into the block of its call.
func (b *Block) answer(result Block) {
	b.Pending = false
	b.Failed = b.Failed || result.Failed
	b.Diff = cmp.Or(result.Diff, b.Diff)
	if b.Kind == Tool || result.Failed {
		b.Output = result.Output
	}
}

// Content returns what the block says, without the labels that were added to it.
func (b *Block) Content() []string {
	if b.Kind == Reply {
		return []string{b.Text}
	}
	return []string{b.Subject, b.Text, b.Diff, b.Output}
}

func (b *Block) isMarkdown() bool { return b.Kind != Tool && b.Kind != Note && b.Kind != Error }

// Print writes the block as plain text: a heading, the content, and an empty line.
func (b *Block) Print(w io.Writer) error {
	heading := "[" + b.Title + "]"
	if b.Subject != "" {
		heading += " " + b.Subject
	}
	if b.Kind == Tool && b.Failed {
		heading += " (failed)"
	} else if b.Pending {
		heading += " (no result)"
	}
	for _, part := range []string{heading, b.Text, b.Diff, b.Output} {
		if part != "" {
			if _, err := io.WriteString(w, part+"\n"); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, "\n")
	return err
}
