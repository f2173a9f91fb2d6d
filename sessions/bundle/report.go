package bundle

import (
	"bufio"
	"context"
	"fmt"
	"html"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"pimux/sessions"
	"pimux/sessions/secret"
	"pimux/sessions/store"
	"pimux/sessions/transcript"
)

// A markup writes the parts of a report. Whatever it is given stays text.
type markup struct {
	head, foot string
	heading    func(level int, text string) string
	// block is a text under a label. A folded one may start out closed.
	block func(label, text string, folded bool) string
}

const htmlHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>A pimux session</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.3rem } h2 { margin-top: 2.5rem; border-bottom: 1px solid #8884 }
summary { cursor: pointer; opacity: .75; overflow-wrap: anywhere }
pre { margin: .3rem 0 .8rem; padding: .6rem .8rem; border-radius: 6px; background: #8881; white-space: pre-wrap; overflow-wrap: anywhere }
</style>
`

// HTML writes a page that needs no other file and runs no script.
func (s Source) HTML(ctx context.Context, w io.Writer) error {
	return s.report(ctx, w, markup{
		head: htmlHead, foot: "</html>\n",
		heading: func(level int, text string) string {
			return fmt.Sprintf("<h%d>%s</h%[1]d>\n", level, html.EscapeString(text))
		},
		block: func(label, text string, folded bool) string {
			open := " open"
			if folded {
				open = ""
			}
			return fmt.Sprintf("<details%s><summary>%s</summary><pre>\n%s</pre></details>\n", open, html.EscapeString(label), html.EscapeString(text))
		},
	})
}

// Markdown writes the report with every text in a code fence.
func (s Source) Markdown(ctx context.Context, w io.Writer) error {
	return s.report(ctx, w, markup{
		heading: func(level int, text string) string {
			return strings.Repeat("#", level) + " " + escapeMarkdown(text) + "\n\n"
		},
		block: func(label, text string, _ bool) string {
			longest, run := 2, 0
			for _, r := range text {
				run++
				if r != '`' {
					run = 0
				}
				longest = max(longest, run)
			}
			return fmt.Sprintf("**%s**\n\n%stext\n%s\n%[2]s\n\n", escapeMarkdown(label), strings.Repeat("`", longest+1), text)
		},
	})
}

func escapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>&#!|~$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// A reporter masks what it writes. Its Writer keeps the first error for Flush.
type reporter struct {
	*bufio.Writer
	markup markup
	mask   *secret.Masker
}

func (r reporter) line(text string) string {
	return sessions.Clip(sessions.OneLine(r.mask.Text(text)), 200)
}

func (r reporter) heading(level int, text string) {
	_, _ = r.WriteString(r.markup.heading(level, r.line(text)))
}

func (r reporter) block(label, text string, folded bool) {
	text = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, text)
	text = strings.Trim(r.mask.Text(text), "\n")
	if text != "" {
		_, _ = r.WriteString(r.markup.block(r.line(label), text, folded))
	}
}

func (s Source) report(ctx context.Context, w io.Writer, m markup) error {
	r := reporter{bufio.NewWriter(w), m, s.Mask}
	v := s.View
	_, _ = r.WriteString(m.head)
	r.heading(1, v.Headline())
	r.block("Goal, given "+v.Created.UTC().Format(time.DateTime+" MST"), v.Goal, false)
	r.block("Problem", v.Problem, false)
	r.heading(2, "Tasks")
	for _, t := range v.Tasks {
		r.heading(3, fmt.Sprintf("%s: %s · %s · %s", t.ID, t.Status, t.Elapsed(v.Updated).Round(time.Second), v.CostText(&t)))
		r.block(strings.TrimSuffix("Task of "+t.Member+", after "+strings.Join(t.DependsOn, ", "), ", after "), t.Text, true)
		for _, part := range [][2]string{{"Summary", t.Summary}, {"Handoff", t.Handoff}, {"Warning", t.Warning}, {"Error", t.Error}} {
			r.block(part[0], part[1], false)
		}
	}
	files, err := store.Files(&v)
	for _, file := range files {
		if err != nil {
			break
		}
		if member, ok := strings.CutSuffix(file.Name, ".jsonl"); ok && !strings.Contains(member, "/") {
			r.heading(2, "Conversation of "+member)
			err = r.conversation(ctx, file.Path)
		} else {
			var data []byte
			data, err = os.ReadFile(file.Path)
			r.heading(2, file.Name)
			r.block("Content", string(data), true)
		}
	}
	if err != nil {
		return err
	}
	_, _ = r.WriteString(m.foot)
	return r.Flush()
}

func (r reporter) conversation(ctx context.Context, path string) error {
	file, err := transcript.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	items, _, err := file.Branch(0)
	for _, item := range items {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, b := range file.Read(item) {
			label := b.Title
			if b.Kind == transcript.Tool {
				label += " " + b.Subject
			}
			if b.Failed {
				label = "failed: " + label
			}
			if b.Kind == transcript.Error {
				b.Text = r.mask.ErrorText(b.Text)
			}
			if !b.Hidden {
				r.block(label, strings.Join(b.Content(), "\n"), b.Kind == transcript.Tool || b.Kind == transcript.Thinking)
			}
		}
	}
	return err
}
