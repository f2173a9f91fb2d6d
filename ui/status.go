package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/sessions"
	"pimux/ui/cells"
)

// A notice is a message that stays until the next key, so it needs no timer and cannot be missed.
type notice struct {
	text string
	bad  bool
}

func (a *app) inform(format string, args ...any) {
	a.notice = notice{text: fmt.Sprintf(format, args...)}
}
func (a *app) warn(format string, args ...any) { a.notice = notice{fmt.Sprintf(format, args...), true} }

// conclude says how a command went.
func (a *app) conclude(err error, success string) {
	if err != nil {
		a.warn("%v", err)
	} else {
		a.inform("%s", success)
	}
}

// drawNotice writes the notice into the status row and up from there, above a field that is in use.
func (a *app) drawNotice(s tcell.Screen) {
	if a.notice.text == "" {
		return
	}
	style, r := a.th.Accent, a.statusRow()
	if a.notice.bad {
		style = a.th.Warning
	}
	if field, ok := a.top().(interface{ height(*app) int }); ok {
		r.Y -= field.height(a)
	}
	lines := cells.Line{cells.S(sessions.Clip(a.notice.text, 20*r.W), style)}.Wrap(r.W - 2)
	lines = lines[:min(len(lines), 5)]
	r.Y = max(r.Y, len(lines)-1)
	for i, line := range lines {
		a.putRow(s, r.Row(i+1-len(lines)), append(cells.Line{cells.S(" ", style)}, line...))
	}
	if top := r.Row(1 - len(lines)); top.Y < a.statusRow().Y {
		a.closeFrameAbove(s, top)
	}
}

// closeFrameAbove gives the panes a new bottom edge where text has grown up over their own.
func (a *app) closeFrameAbove(s tcell.Screen, row cells.Rect) {
	a.putRow(s, row.Row(-1), cells.Line{cells.S("╰"+strings.Repeat("─", max(0, row.W-2))+"╯", a.th.BorderFocus)})
}

// statusRow is the row under the panes, less what a floating sidebar covers.
func (a *app) statusRow() cells.Rect {
	plan := a.geometry.plan
	if slices.ContainsFunc(a.layers, coversScreen) {
		plan.Status.X, plan.Status.W = 0, a.geometry.spec.W
	} else if plan.Floating && a.sidebarShown() {
		plan.Status.X, plan.Status.W = plan.Sidebar.W, plan.Status.W-plan.Sidebar.W
	}
	return plan.Status
}

// drawStatus fills the status row with the most pressing thing about the selection or the fleet.
func (a *app) drawStatus(s tcell.Screen) {
	r, e := a.statusRow(), a.roster.current()
	var left, right cells.Line
	_, threaded := layerOf[*thread](a)
	switch needy, _ := a.wanting(); {
	case a.keyMode() == modeExited && e.pane != nil:
		left = cells.Line{cells.S(" "+e.name+" "+e.pane.Exit, a.th.Warning)}
	case a.keyMode() == modeExited:
		left = cells.Line{cells.S(" the Pi of "+e.name+" is not running", a.th.Warning)}
	case a.geometry.spec.Zoom:
		return
	case e.pane == nil && a.mode != modePane, threaded:
		left, right = append(a.steerLabel(e, a.th.Dim), cells.S(sessions.Clip(a.steering.draft(e.id).Text(), 4*r.W), a.th.Dim)), a.lastReceipt(e)
	case len(a.settings.Problems) > 0:
		left = cells.Line{cells.S(" "+a.configProblem(), a.th.Warning)}
	case len(needy) > 0:
		left = append(cells.Line{cells.S(" ", a.th.Text)}, a.title(needy[0])...)
	default:
		left = a.resumeAdvice()
	}
	if left != nil {
		a.putRow(s, r, cells.Spread(left, right, r.W))
	}
}

// resumeAdvice tells how to go on with a team that a crash or a stop has cut short, or is nil.
func (a *app) resumeAdvice() cells.Line {
	key := a.keys.Key(modeFleet, "retry")
	for _, e := range a.roster.all {
		if key != "" && e.isTeam() && awaitsResume(e.session) {
			return cells.Line{cells.S(fmt.Sprintf(" to resume %s, select it and press %s", e.name, keymap.Display(key)), a.th.Warning)}
		}
	}
	return nil
}
