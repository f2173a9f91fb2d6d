package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions/history"
	"pimux/sessions/transcript"
	"pimux/ui/cells"
	"pimux/ui/reader"
)

// hitList shows the results of a search, with the conversation at the selected one.
type hitList struct {
	*Browser
	scope []*session
	text  string
	stop  context.CancelFunc

	hits       []history.Hit
	done, more bool
	rows       list
	glimpse    glimpse
}

// askSearch asks for a text, and shows its hits in place of any that are shown.
func (b *Browser) askSearch(scope []*session) {
	where := fmt.Sprintf("text in the conversations of %d sessions", len(scope))
	if len(scope) == 1 {
		where = "text in the conversations of " + scope[0].ID
	}
	b.prompt = &prompt{mode: reader.ModeFind, label: "search", OneLine: true, Placeholder: where}
	b.prompt.accept = func(text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		if _, again := b.top().(*hitList); again {
			b.pop()
		}
		ctx, stop := context.WithCancel(b.ctx)
		l := &hitList{Browser: b, scope: scope, text: text, stop: stop}
		b.push(l)
		b.host.Background(ctx, func() func() {
			hits, more, err := history.Search(ctx, viewsOf(scope), text, history.MaxHits)
			return func() {
				if l.hits, l.more, l.done = hits, more, true; err != nil {
					b.fail(err)
				}
			}
		})
	}
}

func (l *hitList) Mode() string { return "hits" }

func (l *hitList) Close() {
	l.stop()
	l.glimpse.Close()
}

func (l *hitList) conversation() *reader.Reader {
	th, hit := l.host.Theme, l.hits[l.rows.index]
	view := find(l.scope, hit.Session)
	return l.glimpse.show(l.Browser, l.rows.index, reader.Options{
		Path: hit.Path, Query: l.text, Offset: hit.Offset,
		Title:  cells.Line{cells.S(hit.Member, th.Title), cells.S(" · "+hit.Session+" "+oneLine(view.Goal), th.Dim)},
		Detail: cells.Line{cells.S(reader.Clock(hit.Time), th.Dim)},
	})
}

func (l *hitList) Handle(ev input.Event) bool {
	action, used := l.rows.handle(l.host.Action(l.Mode(), ev), ev, len(l.hits))
	switch {
	case action == "back":
		l.pop()
	case action == "search":
		l.askSearch(l.scope)
	case len(l.hits) == 0:
		return false
	case action == "enter":
		l.conversation()
		l.glimpse.enter(l.Browser)
	default:
		_, mouse := ev.(input.Mouse)
		return used || mouse && l.conversation().Handle(ev)
	}
	return true
}

func (l *hitList) Draw(s tcell.Screen, area cells.Rect) {
	th := l.host.Theme
	title := cells.Line{cells.S("Search", th.Title), cells.S(" · ", th.Dim), cells.S(l.text, th.Accent)}
	if len(l.hits) == 0 {
		text := "Searching…"
		if l.done {
			text = "No conversation has this text."
		}
		drawMessage(s, cells.Frame(s, area, th.BorderFocus, title, nil), th, text)
		return
	}
	count := fmt.Sprintf("%d of %d", l.rows.index+1, len(l.hits))
	if l.more {
		count += "+"
	}
	left, preview := split(area, area.W*11/20, 120, len(l.hits))
	inner := cells.Frame(s, left, th.BorderFocus, title, cells.Line{cells.S(count, th.Dim)})
	id := widest(l.hits, 10, func(h history.Hit) string { return h.Session })
	member := widest(l.hits, 14, func(h history.Hit) string { return h.Member })
	kind := widest(l.hits, max(9, inner.W/5), func(h history.Hit) string { return h.Title })
	query := transcript.NewQuery(l.text)
	l.rows.draw(s, inner, th, len(l.hits), func(i, width int) cells.Line {
		hit := l.hits[i]
		line := slices.Concat(column(hit.Session, th.Dim, id), column(hit.Member, th.Title, member), column(hit.Title, th.Tool, kind))
		start, end := query.Index(hit.Text)
		start, end = max(start, 0), max(end, 0)
		before := []rune(hit.Text[:start])
		spare := max(0, width-line.Width()-(end-start))
		if room := max(spare/2, spare-cells.Width(hit.Text[end:])-1); len(before) > room+1 {
			before = append([]rune("…"), before[len(before)-room:]...)
		}
		return append(line, cells.S(string(before), th.Text), cells.S(hit.Text[start:end], th.Match), cells.S(hit.Text[end:], th.Text)).Truncate(width)
	})
	l.conversation().Draw(s, preview)
}
