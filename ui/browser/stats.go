package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/history"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/vlist"
)

// statsView shows what some sessions have spent, and follows those that run.
type statsView struct {
	*vlist.Framed
	browser *Browser
	scope   api.Scope
	ctx     context.Context
	stop    context.CancelFunc
	// busy lasts through a count and the pause after it, and due asks for another then.
	busy, due bool

	stats   *history.Stats
	report  *report
	subject string
	theme   *themes.Theme // of the list's text
}

// newStatsView counts the sessions with some ids, or without any all of them.
func newStatsView(b *Browser, ids []string, leave func()) *statsView {
	v := &statsView{Framed: vlist.NewFramed(b.env), browser: b, scope: api.Scope{Sessions: ids}}
	v.ctx, v.stop = context.WithCancel(b.ctx)
	v.List.Show(vlist.Plain(b.env, "Counting…", b.env.Theme.Dim))
	v.SetInputCapture(b.env.OnAction(v, func(action string) bool {
		if action == "back" {
			leave()
		}
		v.List.Scroll(vlist.Distance(action, v.List.Page()-1))
		return action != ""
	}))
	v.refresh()
	return v
}

func (v *statsView) Mode() string { return "stats" }
func (v *statsView) Close()       { v.stop() }

// refresh counts at most every second, and a tenth of the time. While a task runs it goes on by itself, for the clocks.
func (v *statsView) refresh() {
	v.due = v.busy
	if v.busy {
		return
	}
	v.busy = true
	b, start := v.browser, time.Now()
	b.env.Background(v.ctx, func() func() {
		stats, err := b.source.Fetch(v.ctx, api.SessionsStats, v.scope)
		report := newReport(&stats)
		report.noteEstimates(&stats)
		running := slices.ContainsFunc(stats.Timeline, func(r history.Run) bool { return r.Status == graph.Running })
		return func() {
			if err != nil {
				b.fail(err)
			} else {
				v.stats, v.report = &stats, report
				v.subject = subjectOf(&stats, v.scope)
				v.theme = nil
			}
			b.env.After(max(time.Second, 10*time.Since(start)), func() {
				v.busy = false
				if v.ctx.Err() == nil && (v.due || running) {
					v.refresh()
				}
			})
		}
	})
}

func (v *statsView) Draw(s tcell.Screen) {
	th := v.browser.env.Theme
	title := cells.Line{cells.S("Stats", th.Title)}
	var total cells.Line
	if v.stats != nil {
		title = append(title, cells.S(" · "+v.subject, th.Dim))
		sum := v.stats.Total
		total = usage(th, sessions.Usage{Tokens: sum.Tokens, Cost: sum.Cost, Notional: sum.Notional, Estimated: sum.Estimated})
		if th != v.theme {
			v.theme = th
			v.List.Show(v.report.text(th))
		}
	}
	v.SetTitle(th.BorderFocus, title, total)
	v.Framed.Draw(s)
}

// subjectOf says what was counted. Only a count of all sessions has the lead's own spending.
func subjectOf(stats *history.Stats, scope api.Scope) string {
	teams := slices.DeleteFunc(slices.Clone(stats.Sessions), func(r history.Row) bool { return r.Name == sessions.Lead })
	text := fmt.Sprintf("%d sessions", len(teams))
	if len(teams) == 1 {
		text = labelOf(teams[0])
	}
	if len(scope.Sessions) > 0 {
		return text + " · without the lead"
	}
	return text + " · with the lead"
}
