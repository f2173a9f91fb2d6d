// Package describe words the entries, sessions and tasks of the fleet as styled text, for the views that share it.
package describe

import (
	"fmt"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
)

// Sign is a state's glyph, and a space.
func Sign(th *themes.Theme, status graph.Status) cells.Span {
	return cells.S(cells.Glyph(string(status))+" ", th.Status(string(status)))
}

// State is a state's word.
func State(th *themes.Theme, status graph.Status) cells.Span {
	return cells.S(cells.Word(string(status)), th.Status(string(status)))
}

// Title names an entry and says what it does, as in "◐ tester · working · edit parser.go".
func Title(env *base.Env, e *fleet.Entry) cells.Line {
	th := env.Theme
	line := cells.Line{Sign(th, e.Status), cells.S(e.Name, th.Title)}
	if e.Member != nil && e.Task.ID != "" && e.Task.ID != e.Member.Name {
		line = append(line, cells.S(" · "+e.Task.ID, th.Text))
	}
	// "exited with code 1" and "waits for tester" already name the state.
	if (e.OwnPane == nil || e.IsLead()) && e.Status != fleet.Exited && e.Status != graph.Waiting {
		line = append(line, cells.S(" · ", th.Dim), State(th, e.Status))
	}
	if doing := e.Doing(env.Now()); doing != "" {
		line = append(line, cells.S(" · "+sessions.Clip(doing, 1000), th.Dim))
	}
	return line
}

// Spending is what an entry has used of its context and of money.
func Spending(th *themes.Theme, e *fleet.Entry) cells.Line {
	if e.IsTeam() {
		return Budget(th, e.Session)
	}
	if e.Usage == (sessions.Usage{}) {
		return nil
	}
	text := Cost(e.Usage)
	if e.Context > 0 {
		text = fmt.Sprintf("%d%% ctx · %s", e.Context, text)
	}
	return cells.Line{cells.S(text, th.Dim)}
}

// Presence is an agent's model, branch, last sign of life and reservations.
func Presence(th *themes.Theme, e *fleet.Entry) (line cells.Line) {
	add := func(label, text string, style tcell.Style) {
		if text != "" {
			line = append(line, cells.S(" · ", th.Dim), cells.S(label+text, style))
		}
	}
	add("", e.Model[strings.LastIndex(e.Model, "/")+1:], th.Dim)
	add("on ", e.Branch, th.Dim)
	at := e.LastActive.Local().Format(time.TimeOnly)
	if e.Silent {
		add("silent since ", at, th.Warning)
	} else if !e.LastActive.IsZero() {
		add("active at ", at, th.Dim)
	}
	add("reserved ", strings.Join(e.Reserved, ", "), th.Dim)
	return line[min(1, len(line)):]
}

// Need is a heading, and in full what an entry needs the person for.
func Need(env *base.Env, e *fleet.Entry, width int) (title cells.Line, lines []cells.Line) {
	heading, text := e.Name+" needs you", e.Need()
	if e.Asks() {
		heading, text = e.Name+" asks", strings.TrimPrefix(text, "asks: ")
	}
	return cells.Line{cells.S(heading, env.Theme.Attention)}, env.Wrap(base.Paragraph{Text: text, Style: env.Theme.Text}, width)
}

// Tally counts what waits for the person, as in "◆ 1 needs you • 2 new ".
func Tally(th *themes.Theme, r *fleet.Roster) (line cells.Line) {
	if n := len(r.Needy()); n > 0 {
		verb := "need"
		if n == 1 {
			verb = "needs"
		}
		line = append(line, cells.S(fmt.Sprintf("%s %d %s you ", cells.Glyph(string(graph.NeedsInput)), n, verb), th.Attention))
	}
	if n := len(r.Unseen()); n > 0 {
		line = append(line, cells.S(fmt.Sprintf("• %d new ", n), th.Unseen))
	}
	return line
}

// Receipt is the state of a message.
func Receipt(th *themes.Theme, m sessions.Message) cells.Span {
	switch {
	case m.State == sessions.Delivered:
		return cells.S("✓ delivered", th.Success)
	case m.State == sessions.Undeliverable:
		return cells.S("✗ failed", th.Error)
	case m.Later:
		return cells.S("○ when it finishes", th.Warning)
	}
	return cells.S("○ queued", th.Warning)
}
