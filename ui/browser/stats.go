package browser

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/history"
	"pimux/themes"
	"pimux/ui/cells"
)

// statsView shows what some sessions had spent when it was opened.
type statsView struct {
	*Browser
	// The sessions are those in scope, else the one whose id is only, else all.
	scope []sessions.View
	only  string
	leave func()

	counting bool
	stats    *history.Stats
	area     cells.Rect
	lines    []cells.Line
	theme    *themes.Theme // of lines
	first    int
}

func (v *statsView) Mode() string { return "stats" }
func (v *statsView) Close()       {}

func (v *statsView) Handle(ev input.Event) bool {
	action := v.host.Action(v.Mode(), ev)
	if action == "back" {
		v.leave()
		return true
	}
	by := distance(action, ev, v.area, len(v.lines))
	v.first = max(0, min(v.first+by, len(v.lines)-v.area.H))
	return by != 0
}

// count starts once the sessions are listed.
func (v *statsView) count() {
	if v.counting || v.loaded < v.asked {
		return
	}
	if v.counting = true; v.scope == nil {
		v.scope = slices.DeleteFunc(slices.Clone(v.views), func(s sessions.View) bool { return v.only != "" && s.ID != v.only })
	}
	v.background(v.ctx, func() func() {
		stats := history.Count(v.scope, time.Now())
		return func() { v.stats = &stats }
	})
}

func (v *statsView) Draw(s tcell.Screen, area cells.Rect) {
	th := v.host.Theme
	title := cells.Line{cells.S("Stats", th.Title), cells.S(" · "+cmp.Or(v.only, fmt.Sprintf("%d sessions", len(v.scope))), th.Dim)}
	if v.count(); v.stats == nil {
		drawMessage(s, cells.Frame(s, area, th.BorderFocus, title[:1], nil), th, "Counting…")
		return
	}
	total := usage(th, sessions.Usage{Tokens: v.stats.Total.Tokens, Cost: v.stats.Total.Cost})
	inner := cells.Frame(s, area, th.BorderFocus, title, total).Inset(1, 0)
	if inner.W != v.area.W || th != v.theme {
		v.lines, v.theme = StatsLines(v.stats, th, inner.W), th
	}
	v.area, v.first = inner, max(0, min(v.first, len(v.lines)-inner.H))
	drawLines(s, inner, v.lines[v.first:])
	if below := len(v.lines) - v.first - inner.H; below > 0 {
		cells.Put(s, area.X+2, area.Y+area.H-1, area.W-4, cells.Line{cells.S(fmt.Sprintf(" ↓ %d more ", below), th.Dim)})
	}
}
