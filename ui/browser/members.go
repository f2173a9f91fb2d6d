package browser

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/ui/cells"
	"pimux/ui/reader"
)

// A glimpse is the conversation beside a list. It can take the whole screen without loading again.
type glimpse struct {
	key    any
	reader *reader.Reader
}

// show opens a conversation, unless it is the one with this key already.
func (g *glimpse) show(b *Browser, key any, options reader.Options) *reader.Reader {
	if g.reader == nil || g.key != key {
		g.Close()
		options.Done = func() { b.stack = b.stack[:len(b.stack)-1] }
		g.key, g.reader = key, reader.New(b.host, options)
	}
	g.reader.SetTitle(options.Title, options.Detail)
	g.reader.Preview = true
	return g.reader
}

func (g *glimpse) enter(b *Browser) {
	g.reader.Preview = false
	b.push(g.reader)
}

func (g *glimpse) Close() {
	if g.reader != nil {
		g.reader.Close()
	}
}

// memberList shows one session's members, with the selected one's conversation.
type memberList struct {
	*Browser
	id      string
	rows    list
	glimpse glimpse
}

func (l *memberList) Mode() string { return "members" }
func (l *memberList) Close()       { l.glimpse.Close() }

func (l *memberList) selected(v *sessions.View) *sessions.MemberView {
	return &v.Members[min(l.rows.index, len(v.Members)-1)]
}

func (l *memberList) conversation(v *sessions.View) *reader.Reader {
	th, m := l.host.Theme, l.selected(v)
	title := cells.Line{cells.S(cmp.Or(m.DisplayName, m.Name), th.Title)}
	if m.Model != "" {
		title = append(title, cells.S(" · "+m.Model, th.Dim))
	}
	return l.glimpse.show(l.Browser, m.Name, reader.Options{Path: v.Transcript(m.Name), Title: title, Detail: usage(th, m.Usage)})
}

func (l *memberList) Handle(ev input.Event) bool {
	action := l.host.Action(l.Mode(), ev)
	if action == "back" {
		l.pop()
		return true
	}
	found := find(l.all, l.id)
	if found == nil {
		return false
	}
	view := found.View
	action, used := l.rows.handle(action, ev, len(view.Members))
	switch {
	case action == "search":
		l.askSearch([]*session{found})
	case len(view.Members) == 0:
		return l.act(action, view)
	case action == "enter":
		l.conversation(view)
		l.glimpse.enter(l.Browser)
	case action == "continue":
		l.askTask(view)
	default:
		_, mouse := ev.(input.Mouse)
		return used || l.act(action, view) || mouse && l.conversation(view).Handle(ev)
	}
	return true
}

// askTask asks for a new task for the selected member. If the server refuses it, the text comes back.
func (l *memberList) askTask(v *sessions.View) {
	if len(v.Members) == 0 || !l.changeable(v) {
		return
	}
	p := &prompt{mode: "continue", Placeholder: "a new task; the member keeps its conversation"}
	p.label = "continue " + l.selected(v).Name
	p.next = func() {
		l.rows.index = (l.rows.index + 1) % len(v.Members)
		p.label = "continue " + l.selected(v).Name
	}
	p.accept = func(text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		args := api.ContinueArgs{Session: v.ID}
		args.Background, args.Assignments = true, []teams.Assignment{{Member: l.selected(v).Name, Task: text}}
		l.call(api.Continue.Name, args, l.selected(v).Name+" has the new task", func(err error) {
			if err != nil && l.top() == l && l.prompt == nil && l.confirm == nil {
				l.prompt = p
			}
		})
	}
	l.prompt = p
}

func (l *memberList) Draw(s tcell.Screen, area cells.Rect) {
	th, view := l.host.Theme, find(l.all, l.id)
	title := cells.Line{cells.S(l.id, th.Title)}
	if view == nil || len(view.Members) == 0 {
		inner := cells.Frame(s, area, th.BorderFocus, title, nil)
		if view != nil {
			drawMessage(s, inner, th, cmp.Or(view.Problem, "This session has no conversations."))
		} else if l.loaded > 0 {
			drawMessage(s, inner, th, "There is no such session.")
		}
		return
	}
	if view.Team != "" {
		title = append(title, cells.S(" · "+view.Team, th.Dim))
	}
	left, preview := split(area, 50, 120, len(view.Members))
	now := time.Now()
	if left.H == area.H && preview.W > 0 { // beside the conversation there is room for the session too
		left.H = min(len(view.Members)+2, area.H/2)
		below := cells.Rect{X: left.X, Y: left.Y + left.H, W: left.W, H: area.H - left.H}
		below = cells.Frame(s, below, th.Border, cells.Line{cells.S("Session", th.Title)}, usage(th, view.Usage)).Inset(1, 0)
		drawLines(s, below, describe(th, view.View, below.W, now))
	}
	inner := cells.Frame(s, left, th.BorderFocus, title, cells.Line{cells.S(view.word, th.Status(view.state))})
	l.rows.draw(s, inner, th, len(view.Members), func(i, width int) cells.Line { return l.row(view.View, &view.Members[i], width) })
	l.conversation(view.View).Draw(s, preview)
}

func (l *memberList) row(v *sessions.View, m *sessions.MemberView, width int) cells.Line {
	th, status := l.host.Theme, ""
	var right cells.Line
	if task := v.Task(m.Task); task != nil {
		status = string(task.Status)
		right = slices.Concat(cells.Line{cells.S(cells.Word(status), th.Status(status))}, figure(cells.Cost(m.Usage.Cost), th.Text, 8))
	}
	name := cells.Line{cells.S(cells.Glyph(status)+" ", th.Status(status)), cells.S(cmp.Or(m.DisplayName, m.Name), th.Text)}
	return cells.Spread(name, right, width)
}
