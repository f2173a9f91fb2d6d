package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/panes/vt"
)

// A stream is one kind of output, made of lines that fill a pane's width.
type stream struct {
	name   string
	words  []string
	style  func(*rand.Rand) string // what precedes each word
	frames bool                    // the lines are placed with the cursor, a screen to a synchronized update
}

func streams() []stream {
	ascii := strings.Fields("func return err context the := terminal if nil { } for range string value 42 panes buffer[i] ok, size")
	wide := strings.Fields("日本語 漢字 한국어 端末の ひらがな 多路复用器 終了 🚀 🎉 🔥🐛")
	plain := func(*rand.Rand) string { return "" }
	return []stream{
		{name: "ASCII", words: ascii, style: plain},
		{name: "colours", words: ascii, style: func(random *rand.Rand) string {
			return fmt.Sprintf("\x1b[38;2;%d;%d;%dm", random.IntN(256), random.IntN(256), random.IntN(256))
		}},
		{name: "CJK and emoji", words: wide, style: plain},
		{name: "frames", words: ascii, frames: true, style: func(random *rand.Rand) string {
			if random.IntN(4) > 0 {
				return ""
			}
			return fmt.Sprintf("\x1b[3%dm", 1+random.IntN(7))
		}},
	}
}

// line adds as many words as fit into a row.
func (s stream) line(out *bytes.Buffer, random *rand.Rand) {
	for width := 0; ; {
		word := s.words[random.IntN(len(s.words))] + " "
		width += vt.Width(word)
		if width >= paneCols {
			return
		}
		out.WriteString(s.style(random) + word)
	}
}

// lines returns n lines that scroll, even for a stream of frames.
func (s stream) lines(n int) []byte {
	var out bytes.Buffer
	random := rand.New(rand.NewPCG(1, 1))
	for range n {
		s.line(&out, random)
		out.WriteByte('\n')
	}
	return out.Bytes()
}

// sample returns the output of about a mebibyte.
func (s stream) sample() []byte {
	if !s.frames {
		return s.lines(historyLines)
	}
	var out bytes.Buffer
	for random := rand.New(rand.NewPCG(1, 1)); out.Len() < 1<<20; {
		out.WriteString("\x1b[?2026h")
		for y := range paneRows {
			fmt.Fprintf(&out, "\x1b[%d;1H\x1b[2K", y+1)
			s.line(&out, random)
		}
		out.WriteString("\x1b[?2026l")
	}
	return out.Bytes()
}

// recordPi returns what real Pi writes to a terminal of a pane's size while it streams a long answer in Markdown.
func recordPi(r *run) (tape []byte) {
	p, c := rig.New(r), newCorpus(r)
	var answer strings.Builder
	for part := range 12 {
		fmt.Fprintf(&answer, "## Part %d\n\nIt **reads** the `request`, and *then*:\n\n- checks it\n- answers\n\n```go\n%s\n```\n\n", part, c.text(20))
	}
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Reply{Text: answer.String() + "FINISHED", Pace: time.Millisecond}))
	d := newDisplay(r, p.Command("pi", "Explain it."), paneCols, paneRows)
	// The start is left out, because its queries would be answered into the pane's shell.
	p.WaitFor("Pi to answer", func() bool { return strings.Contains(d.text(), "Part ") })
	d.until("FINISHED", func() { d.locked(func() { d.tape = []byte{} }) })
	d.locked(func() { tape = d.tape })
	const begin, end = "\x1b[?2026h", "\x1b[?2026l"
	from, to := bytes.Index(tape, []byte(begin)), bytes.LastIndex(tape, []byte(end))
	if from < 0 || to < from {
		r.Fatalf("Pi drew no frame in %d bytes", len(tape))
	}
	r.Logf("recorded %d frames of Pi in %d bytes", bytes.Count(tape, []byte(end)), to-from)
	return tape[from : to+len(end)]
}
