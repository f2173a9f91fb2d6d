// Package browser shows a project's team sessions, live and past: their members, conversations, search results and costs.
package browser

import (
	"context"
	"fmt"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
)

// A screen is one level of the browser. It may be a base.Closer.
type screen interface {
	tview.Primitive
	Mode() string
}

// A Browser is a stack of screens, of which the top one is shown, over a notice of its own.
type Browser struct {
	*tview.Flex
	env    *base.Env
	source *fleet.Source
	ctx    context.Context
	stop   context.CancelFunc

	listing *listing
	list    *sessionList
	screens []screen
	pages   *tview.Pages
	notice  cells.Line
}

// Actions are those that open the browser on the selected entry's source.
func Actions(env *base.Env, roster *fleet.Roster) base.Actions {
	return base.Actions{
		"sessions": {Run: func() { Open(env, roster.Current().Source) }},
		"stats":    {Run: func() { Open(env, roster.Current().Source).ShowStats("") }},
	}
}

// Open shows the list of sessions, which loads in the background.
func Open(env *base.Env, source *fleet.Source) *Browser {
	b := &Browser{Flex: base.NewFlex(tview.FlexRow), env: env, source: source, pages: base.NewPages()}
	b.ctx, b.stop = context.WithCancel(source.Context())
	b.AddItem(b.pages, 0, 1, true).AddItem(nil, 0, 0, false)
	b.SetInputCapture(env.OnKey(func(input.Key) bool {
		b.notice = nil
		return false
	}))
	b.listing = &listing{env: env, source: source, ctx: b.ctx, live: source.State.Sessions, changed: b.listingChanged, failed: b.fail}
	b.list = newSessionList(b)
	b.push(b.list)
	b.listing.reload()
	env.Stack.Replace(b)
	return b
}

// Select shows the members of a session. With an empty id it does nothing.
func (b *Browser) Select(id string) {
	if id != "" {
		b.list.id = id
		b.push(newMemberList(b, id))
	}
}

// ShowStats shows only the stats: of one session, or with an empty id of all.
func (b *Browser) ShowStats(id string) {
	var scope []string
	if id != "" {
		scope = []string{id}
	}
	b.push(newStatsView(b, scope, b.leave))
}

// Mode implements base.View.
func (b *Browser) Mode() string { return b.top().Mode() }

// Place implements base.View.
func (*Browser) Place() base.Place { return base.Screen }

// Shrinks implements base.Shrinker.
func (*Browser) Shrinks() {}

// Close implements base.Closer.
func (b *Browser) Close() {
	b.stop()
	for _, s := range b.screens {
		closeScreen(s)
	}
}

// Follow implements base.Follower.
func (b *Browser) Follow() { b.listing.setLive(b.source.State.Sessions) }

func (b *Browser) listingChanged() {
	b.list.arrange()
	if stats, ok := b.top().(*statsView); ok {
		stats.refresh()
	}
}

// Draw implements tview.Primitive.
func (b *Browser) Draw(s tcell.Screen) {
	r := base.Area(b)
	var lines []cells.Line
	if b.notice != nil {
		lines = b.notice.Wrap(r.W - 2)
		lines = lines[:min(len(lines), r.H/3)]
	}
	b.ResizeItem(nil, len(lines), 0)
	b.Flex.Draw(s)
	cells.PutLines(s, cells.Rect{X: r.X + 1, Y: r.Y + r.H - len(lines), W: r.W - 2, H: len(lines)}, lines...)
}

func (b *Browser) top() screen { return b.screens[len(b.screens)-1] }
func (b *Browser) leave()      { b.env.Stack.Close(b) }

func (b *Browser) push(s screen) {
	b.screens = append(b.screens, s)
	b.showTop()
}

// pop closes the top screen.
func (b *Browser) pop() {
	closeScreen(b.top())
	b.back()
}

// back leaves the top screen, and lets it run on.
func (b *Browser) back() {
	b.screens = b.screens[:len(b.screens)-1]
	b.showTop()
}

// showTop keeps only one page, since a conversation is both a screen and part of the one under it.
func (b *Browser) showTop() {
	b.pages.AddPage("top", b.top(), true, true)
	b.env.Refocus()
}

func closeScreen(s screen) {
	if c, ok := s.(base.Closer); ok {
		c.Close()
	}
}

func (b *Browser) fail(err error) {
	b.notice = cells.Line{cells.S(fmt.Sprint("✗ ", err), b.env.Theme.Error)}
}
