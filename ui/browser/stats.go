package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/history"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/flow"
)

// statsView shows what some sessions have spent, and follows those that run.
type statsView struct {
	*Browser
	// The sessions are the one whose id is only, else those in scope, else all.
	only  string
	scope map[string]bool
	leave func()
	ctx   context.Context
	stop  context.CancelFunc

	counter history.Counter
	// busy lasts through a count and the pause after it, and due asks for another then.
	busy, due bool

	stats  *history.Stats
	report *report
	theme  *themes.Theme // of the window's text
	window flow.Window
}

func (b *Browser) showStats(only string, scope []*session, leave func()) {
	v := &statsView{Browser: b, only: only, leave: leave, counter: history.Counter{}}
	if scope != nil {
		v.scope = map[string]bool{}
		for _, s := range scope {
			v.scope[s.ID] = true
		}
	}
	v.ctx, v.stop = context.WithCancel(b.ctx)
	b.push(v)
	v.refresh()
}

func (v *statsView) Mode() string { return "stats" }
func (v *statsView) Close()       { v.stop() }

func (v *statsView) Handle(ev input.Event) bool {
	action := v.host.Action(v.Mode(), ev)
	if action == "back" {
		v.leave()
		return true
	}
	by := distance(action, ev, v.window.Box())
	v.window.Scroll(by)
	return by != 0
}

// refresh counts once the sessions are listed: at most every second, and a tenth of the time. While
// a task runs it goes on by itself, for the clocks.
func (v *statsView) refresh() {
	if v.due = v.busy; v.busy || v.loaded < v.asked {
		return
	}
	v.busy = true
	scope := slices.DeleteFunc(slices.Clone(v.all), func(s *session) bool {
		return v.only != "" && s.ID != v.only || v.scope != nil && !v.scope[s.ID]
	})
	v.host.Go(func() {
		start := time.Now()
		stats := v.counter.Count(viewsOf(scope), start)
		report, running := newReport(&stats), slices.ContainsFunc(stats.Timeline, func(r history.Run) bool { return r.Status == graph.Running })
		v.host.Deliver(v.ctx, func() { v.stats, v.report, v.theme = &stats, report, nil })
		select {
		case <-v.ctx.Done():
		case <-time.After(max(time.Second, 10*time.Since(start))):
			v.host.Deliver(v.ctx, func() {
				if v.busy = false; v.due || running {
					v.refresh()
				}
			})
		}
	})
}

func (v *statsView) Draw(s tcell.Screen, area cells.Rect) {
	th := v.host.Theme
	title := cells.Line{cells.S("Stats", th.Title)}
	if v.stats == nil {
		drawMessage(s, cells.Frame(s, area, th.BorderFocus, title, nil), th, "Counting…")
		return
	}
	scope := fmt.Sprintf("%d sessions", len(v.stats.Sessions))
	if len(v.stats.Sessions) == 1 {
		scope = labelOf(v.stats.Sessions[0])
	}
	total := usage(th, sessions.Usage{Tokens: v.stats.Total.Tokens, Cost: v.stats.Total.Cost})
	inner := cells.Frame(s, area, th.BorderFocus, append(title, cells.S(" · "+scope+" · without the lead", th.Dim)), total).Inset(1, 0)
	if th != v.theme {
		v.theme = th
		v.window.Show(v.report.text(th))
	}
	if v.window.Draw(s, inner) {
		more := cells.Line{cells.S(" ↓ more ", th.Dim)}.Truncate(area.W - 4)
		cells.Put(s, area.X+area.W-2-more.Width(), area.Y+area.H-1, more.Width(), more)
	}
}
