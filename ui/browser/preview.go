package browser

import (
	"fmt"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
)

func usage(th *themes.Theme, u sessions.Usage) cells.Line {
	if u.Tokens == 0 {
		return nil
	}
	return cells.Line{cells.S(describe.Tokens(u)+" tokens · "+describe.Cost(u), th.Dim)}
}

// A preview sums up a session.
type preview struct {
	*base.Frame
	env     *base.Env
	session *view.Session
}

func newPreview(env *base.Env) *preview { return &preview{Frame: base.NewFrame(1), env: env} }

func (p *preview) show(title string, v *view.Session) {
	th := p.env.Theme
	p.session = v
	p.SetTitle(th.Border, cells.Line{cells.S(title, th.Title)}, usage(th, v.Usage))
}

func (p *preview) Draw(s tcell.Screen) {
	p.Frame.Draw(s)
	cells.PutLines(s, p.Inner(), summary(p.env.Theme, p.session, p.Inner().W, p.env.Now())...)
}

func summary(th *themes.Theme, v *view.Session, width int, now time.Time) []cells.Line {
	if width <= 0 {
		return nil
	}
	lines := describe.Excerpt(cells.S(v.Goal, th.Title), "", width, 4)
	lines = append(lines, describe.Excerpt(cells.S(v.Problem, th.Error), "", width, 4)...)
	lines = append(lines, describe.Excerpt(cells.S(v.Reminder(), th.Warning), "", width, 3)...)
	facts := "started " + cells.Clock(v.Created)
	switch {
	case v.Imported != "":
		facts += " · imported, so it can only be read"
	case v.Foreign:
		facts = "Another tool wrote this folder. Its conversations can be read, and it is never changed."
	case v.Dir == "":
		facts += " · not saved"
	case v.Closed != "":
		facts += " · " + string(v.Closed)
	case v.Ephemeral:
		facts += " · ephemeral"
	}
	if v.Owner != "" {
		facts += "\nowner " + v.Owner
	}
	lines = append(append(lines, describe.Excerpt(cells.S(facts, th.Dim), "", width, 3)...), nil)
	const most = 100 // more than fit
	for i := range v.Tasks[:min(len(v.Tasks), most)] {
		lines = append(lines, taskSummary(th, v, &v.Tasks[i], width, now)...)
	}
	if len(v.Tasks) == 0 {
		for _, m := range v.Members {
			lines = append(lines, cells.Line{cells.S("● ", th.Dim), cells.S(m.Name, th.Text)})
		}
	}
	return lines
}

func taskSummary(th *themes.Theme, v *view.Session, t *view.Task, width int, now time.Time) []cells.Line {
	name := cells.Line{describe.Sign(th, t.Status), cells.S(t.ID, th.Text)}
	var elapsed string
	if len(t.Runs) > 0 {
		elapsed = cells.Elapsed(t.Elapsed(now))
	}
	state := cells.Line{describe.State(th, t.Status), cells.S(fmt.Sprintf(" %5s", elapsed), th.Dim)}
	doing := cells.S(v.Doing(t), th.Dim)
	if t.Status == graph.Failed {
		doing.Style = th.Error
	}
	lines := []cells.Line{cells.Spread(name, state, width)}
	if t.Warning != "" {
		lines = append(lines, describe.Excerpt(cells.S("warning: "+t.Warning, th.Warning), "  ", width, 2)...)
	}
	return append(lines, describe.Excerpt(doing, "  ", width, 3)...)
}
