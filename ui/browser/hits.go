package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions/api"
	"pimux/sessions/history"
	"pimux/sessions/transcript"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/dialog"
	"pimux/ui/reader"
)

// hitList shows the results of a search, with the conversation at the selected one.
type hitList struct {
	split
	browser *Browser
	scope   []*session
	text    string
	query   *transcript.Query
	stop    context.CancelFunc

	api.Hits
	done bool
	// The widths are those that the hits' sessions, members and titles need.
	idWidth, memberWidth, titleWidth int
	conversation                     conversation
}

// askSearch asks for a text, and shows its hits in place of any that are shown.
func askSearch(b *Browser, scope []*session) {
	where := fmt.Sprintf("text in the conversations of %d sessions", len(scope))
	if len(scope) == 1 {
		where = "text in the conversations of " + scope[0].ID
	}
	dialog.OpenPrompt(b.env, dialog.PromptOptions{Mode: reader.ModeFind, Label: "search", Placeholder: where, Accept: func(text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		if _, again := b.top().(*hitList); again {
			b.pop()
		}
		b.push(newHitList(b, scope, text))
	}})
}

func newHitList(b *Browser, scope []*session, text string) *hitList {
	ctx, stop := context.WithCancel(b.ctx)
	l := &hitList{browser: b, scope: scope, text: text, query: transcript.NewQuery(text), stop: stop}
	l.split = newSplit(b.env, l.Mode(), l.row, l.do)
	b.env.Background(ctx, func() func() {
		found, err := b.source.Fetch(ctx, api.SessionsSearch, api.SessionsSearchArgs{Sessions: idsOf(scope), Text: text})
		return func() { l.take(found, err) }
	})
	return l
}

func (l *hitList) take(found api.Hits, err error) {
	if err == nil && found.Problem != "" {
		err = errors.New(found.Problem)
	}
	if err != nil {
		l.browser.fail(err)
	}
	l.Hits = found
	l.done = true
	l.menu.Count = len(found.Hits)
	l.idWidth = widest(found.Hits, 10, func(h history.Hit) string { return h.Session })
	l.memberWidth = widest(found.Hits, 14, func(h history.Hit) string { return h.Member })
	l.titleWidth = widest(found.Hits, 100, func(h history.Hit) string { return h.Title })
}

func (l *hitList) Mode() string { return "hits" }

func (l *hitList) Close() {
	l.stop()
	l.conversation.close()
}

func (l *hitList) reader() *reader.Reader {
	env, hit := l.browser.env, l.Hits.Hits[l.menu.Index]
	return l.conversation.show(l.browser, l.menu.Index, reader.Options{Path: hit.Path, Query: l.text, Offset: hit.Offset, Title: func() (title, detail cells.Line) {
		about := " · " + hit.Session
		if s := find(l.scope, hit.Session); s != nil {
			about += " " + oneLine(s.Goal)
		}
		return cells.Line{cells.S(hit.Member, env.Theme.Title), cells.S(about, env.Theme.Dim)}, cells.Line{cells.S(cells.Clock(hit.Time), env.Theme.Dim)}
	}})
}

func (l *hitList) do(action string) bool {
	switch {
	case action == "back":
		l.browser.pop()
	case action == "search":
		askSearch(l.browser, l.scope)
	case action == "enter" && l.menu.Count > 0:
		l.reader()
		l.conversation.enter(l.browser)
	}
	return true
}

func (l *hitList) Draw(s tcell.Screen) {
	th := l.browser.env.Theme
	title := cells.Line{cells.S("Search", th.Title), cells.S(" · ", th.Dim), cells.S(l.text, th.Accent)}
	if l.menu.Count == 0 {
		remark := "Searching…"
		if l.done {
			remark = "No conversation has this text."
		}
		l.drawEmpty(s, th, title, remark)
		return
	}
	count := fmt.Sprintf("%d of %d", l.menu.Index+1, l.menu.Count)
	if l.More {
		count += "+"
	}
	l.frame.SetTitle(th.BorderFocus, title, cells.Line{cells.S(count, th.Dim)})
	if l.isWide(120) {
		l.beside(l.frame, base.Area(l).W*11/20, l.reader())
	} else {
		l.below(l.menu.Count, l.reader())
	}
	l.Flex.Draw(s)
}

// row cuts the text before the match so that the match stays in sight.
func (l *hitList) row(i, width int) cells.Line {
	th, hit := l.browser.env.Theme, l.Hits.Hits[i]
	titleWidth := min(l.titleWidth, max(9, (width+2)/5))
	line := slices.Concat(column(hit.Session, th.Dim, l.idWidth), column(hit.Member, th.Title, l.memberWidth), column(hit.Title, th.Tool, titleWidth))
	start, end := l.query.Index(hit.Text)
	start, end = max(start, 0), max(end, 0)
	before := []rune(hit.Text[:start])
	spare := max(0, width-line.Width()-(end-start))
	if room := max(spare/2, spare-cells.Width(hit.Text[end:])-1); len(before) > room+1 {
		before = append([]rune("…"), before[len(before)-room:]...)
	}
	return append(line, cells.S(string(before), th.Text), cells.S(hit.Text[start:end], th.Match), cells.S(hit.Text[end:], th.Text)).Truncate(width)
}
