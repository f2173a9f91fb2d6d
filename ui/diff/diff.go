// Package diff shows what a session, or one of its members, has changed in its worktrees.
package diff

import (
	"cmp"
	"context"
	"slices"

	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// Actions has the one that opens the changes of the selected member or team.
func Actions(env *base.Env, roster *fleet.Roster) base.Actions {
	return base.Actions{"diff": {
		Run: func() {
			e := roster.Current()
			Open(env, e.Source, e.Session, cmp.Or(e.Member, &view.Member{}).Name, false)
		},
		WhyNot: func() string {
			s := roster.Current().Session
			return cmp.Or(roster.WhyNotInTeam(), base.Unless(s != nil && s.Base != "", "This team has no worktrees: it works in your checkout"))
		},
	}}
}

// A View shows one diff at a time.
type View struct {
	*base.Frame
	env     *base.Env
	source  *fleet.Source
	session *view.Session
	// all includes the work that a merge would leave out.
	all  bool
	stop context.CancelFunc

	member  string
	loading bool
	changes api.Changes
	problem error
	files   []file
	lines   []line

	top      vlist.Place
	body     cells.Rect
	fileList *vlist.Menu
}

// Open starts to load a member's changes, or for "" the session's. A problem with that is shown in the view.
func Open(env *base.Env, source *fleet.Source, session *view.Session, member string, all bool) *View {
	v := &View{Frame: base.NewFrame(1), env: env, source: source, session: session, all: all, stop: func() {}}
	v.fileList = vlist.NewMenu(env, v.fileRow)
	v.SetInputCapture(env.OnAction(v, v.do))
	v.SetMouseCapture(env.OnMouse(v, v.mouse))
	v.show(member)
	env.Stack.Replace(v)
	return v
}

// Shown returns the session whose diff is on the screen, or "". change is for api.MergeArgs.Expect, and is empty unless
// the diff is what a merge would do.
func Shown(env *base.Env) (session, change string) {
	if v, open := env.Stack.InMode("diff").(*View); open {
		return v.session.ID, v.changes.Change
	}
	return "", ""
}

// Mode implements base.View.
func (*View) Mode() string { return "diff" }

// Place implements base.View.
func (*View) Place() base.Place { return base.Screen }

// Close implements base.Closer.
func (v *View) Close() { v.stop() }

// show loads a member's diff. The one on screen stays in its place while it is loaded again.
func (v *View) show(member string) {
	v.stop()
	if member != v.member {
		v.member = member
		v.take(api.Changes{}, nil, nil)
	}
	ctx, stop := context.WithCancel(v.source.Context())
	v.stop = stop
	v.loading = true
	v.problem = nil
	v.env.Background(ctx, func() func() {
		changes, err := v.source.Fetch(ctx, api.Diff, api.DiffArgs{Session: v.session.ID, Member: member, All: v.all})
		files, lines := parse(changes.Patch)
		return func() {
			v.loading = false
			v.problem = err
			v.take(changes, files, lines)
		}
	})
}

func (v *View) take(changes api.Changes, files []file, lines []line) {
	v.changes, v.files, v.lines = changes, files, lines
	v.top = vlist.Place{Item: max(0, min(v.top.Item, len(lines)-1))}
}

func (v *View) do(action string) bool {
	switch action {
	case "up", "down", "page_up", "page_down":
		v.scroll(vlist.Distance(action, v.body.H-1))
	case "top":
		v.top = vlist.Place{}
	case "bottom":
		v.top = v.last()
	case "next_file":
		v.goTo(v.current() + 1)
	case "previous_file":
		v.goTo(v.fileAt(v.move(v.top, -1)))
	case "next_member":
		v.turn(1)
	case "previous_member":
		v.turn(-1)
	case "reload":
		v.show(v.member)
	case "back":
		v.env.Stack.Close(v)
	default:
		return false
	}
	return true
}

func (v *View) mouse(m input.Mouse) bool {
	if file, ok := v.fileList.Clicked(m); ok {
		v.goTo(file)
	} else if rows := base.WheelRows(m); rows != 0 {
		v.scroll(rows)
	}
	return true
}

// turn goes round the session and its members.
func (v *View) turn(by int) {
	all := append([]string{""}, fleet.MemberNames(v.session)...)
	v.show(all[(slices.Index(all, v.member)+by+len(all))%len(all)])
}

func (v *View) current() int { return v.fileAt(v.top) }

func (v *View) fileAt(p vlist.Place) int {
	if p.Item >= len(v.lines) {
		return 0
	}
	return v.lines[p.Item].file
}

func (v *View) goTo(file int) {
	if file < len(v.files) {
		v.top = vlist.Place{Item: v.files[file].first}
	}
}

// scroll stops at the last page, though going to a file may lead past it.
func (v *View) scroll(rows int) {
	switch to, last := v.move(v.top, rows), v.last(); {
	case rows < 0 || to.Before(last):
		v.top = to
	case v.top.Before(last):
		v.top = last
	}
}

// last is the top of the last page.
func (v *View) last() vlist.Place { return v.move(vlist.Place{Item: len(v.lines)}, -max(1, v.body.H)) }

func (v *View) move(p vlist.Place, rows int) vlist.Place {
	return vlist.Move(p, rows, len(v.lines), v.rows)
}
