package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// threadLength bounds the entries that a thread holds.
const threadLength = 1000

// A thread stands in the selected entry's frame, and shows its activity or only its messages.
type thread struct {
	args    api.FeedArgs
	entries []sessions.Entry
	problem error
	// version is the fleet's when the last page was asked for. Whatever enters the feed changes it.
	version uint64
	loading bool

	// lines are the entries at the width of box, or nil. below counts those scrolled out under it.
	lines []cells.Line
	box   cells.Rect
	below int
}

// showThread opens the selected entry's feed or chat. The lead's feed is the whole project's.
func (a *app) showThread(chat bool) {
	a.closeLayers()
	e := a.roster.current()
	if e.pane != nil {
		a.choose(a.roster.lead())
		e = a.roster.lead()
	}
	if a.mode == modeFleet {
		if a.mode = modeWatch; e.isLead() {
			a.mode = modePane
		}
	}
	t := &thread{args: api.FeedArgs{Chat: chat, Limit: threadLength}}
	if e.session != nil {
		t.args.Session = e.session.ID
	}
	if e.member != nil || e.guest != nil {
		t.args.Member = e.recipient()
	}
	a.push(t)
	t.fetch(a)
}

func (*thread) mode() string { return "feed" }

func (t *thread) purpose() string {
	if t.args.Chat {
		return "chat"
	}
	return "feed"
}

func (t *thread) follow(a *app) {
	if !t.loading && t.version != a.fleet.Version {
		t.fetch(a)
	}
}

func (t *thread) fetch(a *app) {
	args := t.args
	// A message that was queued comes in no later page, so the fleet or a fresh page must give its state.
	for i := range t.entries {
		if e := &t.entries[i]; e.State == sessions.Queued {
			if m := a.message(e.Session, e.Message); m == nil {
				args.After = nil
			} else if m.State != e.State {
				e.State, t.lines = m.State, nil
			}
		}
	}
	t.loading, t.version = true, a.fleet.Version
	call(a, api.Feed, args, func(page api.FeedPage, err error) {
		if t.loading, t.problem = false, err; err == nil {
			t.take(a, page, args.After == nil)
		}
		if slices.Contains(a.layers, layer(t)) {
			t.follow(a)
		}
	})
}

func (t *thread) take(a *app, page api.FeedPage, whole bool) {
	if t.args.After = page.Cursor; !whole && len(page.Entries) == 0 {
		return
	}
	if whole {
		t.entries = nil
	} else if t.below > 0 { // what is being read stays in its place
		t.below += len(t.render(a, page.Entries))
	}
	t.entries, t.lines = append(t.entries, page.Entries...), nil
	t.entries = t.entries[max(0, len(t.entries)-threadLength):]
}

func (a *app) message(session, id string) *sessions.Message {
	if team := a.roster.find(teamID(session)); team != nil {
		if i := slices.IndexFunc(team.session.Messages, func(m sessions.Message) bool { return m.ID == id }); i >= 0 {
			return &team.session.Messages[i]
		}
	}
	return nil
}

func (t *thread) handle(a *app, ev input.Event) {
	switch action := a.actionOf(t.mode(), ev); action {
	case "toggle":
		a.showThread(!t.args.Chat)
	case "next", "previous":
		agents := where(a.roster.all, func(e *entry) bool { return e.pane == nil || e.isLead() })
		by := map[string]int{"next": 1, "previous": len(agents) - 1}[action]
		a.closeLayers()
		a.open(agents[(slices.Index(agents, a.roster.current())+by)%len(agents)])
		a.showThread(t.args.Chat)
	case "back":
		if a.drop(t); a.roster.current().guest != nil {
			a.toFleet()
		}
	default:
		if rows := distance(action, t.box.H-1) + wheelRows(ev); rows != 0 {
			t.below -= rows
		} else if _, pasted := ev.(input.Paste); pasted {
			a.steer()
			a.top().handle(a, ev)
		} else if other := a.actionOf(modeWatch, ev); action == "" && !actionNamed(other).keyOnly {
			a.do(other)
		} else {
			a.do(action)
		}
	}
}

func (t *thread) draw(a *app, s tcell.Screen) {
	e := a.roster.current()
	frame := a.tileOf(e).frame
	if st, writing := layerOf[*steering](a); writing {
		frame.H -= max(0, frame.Y+frame.H-st.top(a))
	}
	cells.Fill(s, frame, a.th.Text)
	title := a.title(e)
	if e.isLead() {
		title = cells.Line{cells.S("all teams and guests", a.th.Title)}
	}
	box := cells.Frame(s, frame, a.th.BorderFocus, title, cells.Line{cells.S(t.purpose(), a.th.Accent)}).Inset(1, 0)
	if facts := a.presence(e); len(facts) > 0 && !e.isLead() && box.H > 8 {
		head := facts.Wrap(box.W)
		head = append(head[:min(len(head), 3)], nil)
		putLines(s, box, head)
		box.Y, box.H = box.Y+len(head), box.H-len(head)
	}
	if resized := t.box.W != box.W; resized || t.lines == nil {
		t.box = box
		t.lines = t.render(a, t.entries)
	}
	t.box, t.below = box, max(0, min(t.below, len(t.lines)-box.H))
	switch {
	case t.problem != nil:
		putLines(s, box, cells.Line{cells.S(t.problem.Error(), a.th.Error)}.Wrap(box.W))
	case len(t.entries) == 0 && t.args.After != nil:
		putLines(s, box, []cells.Line{{cells.S("Nothing here yet.", a.th.Dim)}})
	default:
		putLines(s, box, t.lines[max(0, len(t.lines)-max(0, box.H)-t.below):])
	}
	if t.below > 0 {
		putFootnote(s, frame, cells.S(fmt.Sprintf("↓ %d more", t.below), a.th.Accent))
	}
}

func (t *thread) render(a *app, entries []sessions.Entry) []cells.Line {
	lines, column := []cells.Line{}, 0
	for _, e := range t.entries {
		column = max(column, min(cells.Width(e.Who), t.box.W/4))
	}
	for _, e := range entries {
		who, when := cells.S(e.Who, a.th.Title), e.Time.Local()
		if e.Who == sessions.Person {
			who.Style = a.th.Accent.Bold(true)
		}
		clock := cells.S(when.Format("15:04 "), a.th.Dim)
		if when.Format(time.DateOnly) != a.now().Format(time.DateOnly) {
			clock.Text = when.Format("01-02 ")
		}
		if t.args.Chat {
			head := cells.Line{clock, who, cells.S(" → "+e.To, a.th.Dim)}
			lines = append(lines, cells.Spread(head, cells.Line{a.receipt(sessions.Message{State: e.State})}, t.box.W))
			lines = append(append(lines, indented("      ", cells.Line{cells.S(e.Text, a.th.Text)}, t.box.W)...), nil)
			continue
		}
		if t.box.W < 70 { // too narrow for a column of names
			for i, line := range append(cells.Line{who, cells.S(" ", a.th.Text)}, a.sentence(e)...).Wrap(t.box.W - 6) {
				if i > 0 {
					clock.Text = "      "
				}
				lines = append(lines, append(cells.Line{clock}, line...))
			}
			continue
		}
		head := cells.Line{clock, who}.Pad(column+6, a.th.Text)
		for _, line := range a.sentence(e).Wrap(t.box.W - column - 8) {
			lines, head = append(lines, append(head.Pad(column+8, a.th.Text), line...)), nil
		}
	}
	return lines
}

// sentence says what happened, with colour for states and warnings only.
func (a *app) sentence(e sessions.Entry) cells.Line {
	head, text := cells.S(string(e.Kind), a.th.Dim), cells.S(" "+sessions.Clip(sessions.OneLine(e.Text), 500), a.th.Text)
	switch status := string(e.Status); e.Kind {
	case sessions.EventSession, sessions.EventTask:
		word := cells.Word(status)
		if e.Status == graph.Running {
			word = "started"
		}
		if e.Task != e.Who {
			word = cmp.Or(e.Task, "team") + " " + word
		}
		head = cells.S(cells.Glyph(status)+" "+word, a.th.Status(status))
		if strings.HasPrefix(e.Text, "asks: ") { // the question is the message before
			return cells.Line{head}
		}
	case sessions.EventMessage:
		if head = cells.S("→ "+e.To, a.th.Accent); e.State != sessions.Delivered {
			head.Text += fmt.Sprintf(" (%s)", e.State)
		}
	case sessions.EventWarning, sessions.EventRetry:
		head.Style = a.th.Warning
	default:
	}
	if e.Text == "" {
		return cells.Line{head}
	}
	return cells.Line{head, cells.S(" ·", a.th.Dim), text}
}

// presence is an agent's model, branch, last sign of life and reservations.
func (a *app) presence(e *entry) (line cells.Line) {
	add := func(label, text string, style tcell.Style) {
		if text != "" {
			line = append(line, cells.S(" · ", a.th.Dim), cells.S(label+text, style))
		}
	}
	add("", e.model, a.th.Dim)
	add("on ", e.Branch, a.th.Dim)
	if at := e.LastActive.Local().Format(time.TimeOnly); e.Silent {
		add("silent since ", at, a.th.Warning)
	} else if !e.LastActive.IsZero() {
		add("active at ", at, a.th.Dim)
	}
	add("reserved ", strings.Join(e.Reserved, ", "), a.th.Dim)
	return line[min(1, len(line)):]
}
